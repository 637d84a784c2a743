package dev.baton.wrapper.recovery;

import dev.baton.BatonException;
import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.JobInfo;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.recovery.JobRecord.Identity;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * Decides whether what an earlier run left in the directory still counts. Under a client it does if it is of the same
 * result. With no client, the user may also have edited any file, or have asked for the job to be run again.
 */
public final class EarlierRun {
    /** The stock wrapper's list of the files that are not results. */
    public static final String INITIAL_FILES = "initial_file_list";

    private final Slot slot;
    private final JobInfo info;
    private final Log log;
    private final Accounts accounts;
    private final JobSpec job;
    private final RecordStore records;
    private final JobFiles files;
    private final IntFunction<String> digestOfFirst;

    /** {@code digestOfFirst} gives a short name for the definitions of so many tasks. */
    public EarlierRun(
            Slot slot,
            JobInfo info,
            Log log,
            Accounts accounts,
            JobSpec job,
            RecordStore records,
            JobFiles files,
            IntFunction<String> digestOfFirst) {
        this.slot = slot;
        this.info = info;
        this.log = log;
        this.accounts = accounts;
        this.job = job;
        this.records = records;
        this.files = files;
        this.digestOfFirst = digestOfFirst;
    }

    /** Drops the kernel tasks' checkpoints and the count of postponements. */
    public interface Forget {
        void run() throws IOException;
    }

    /**
     * Makes the record and the files this job's own.
     *
     * @param arguments those that the tasks are given
     * @param again whether the user has asked to begin again
     * @param forget is run before the record goes back to the first task
     * @throws BatonException if files of an earlier run could change the result, and cannot be told from the inputs
     */
    public void check(List<String> arguments, boolean again, Forget forget) throws IOException {
        JobRecord found = records.get();
        List<String> setup = new ArrayList<>(arguments);
        setup.addAll(job.unzip());
        job.daemons().forEach(daemon -> setup.add(daemon.digest()));
        Identity now = new Identity(info.initData().workunit(), info.result(), Text.digest(setup), "");
        boolean stock = found.tasksDigest().isEmpty();
        if (stock && !again && found.tasksDone() > job.tasks().size()) {
            throw new BatonException("wrapper_checkpoint.txt says that " + found.tasksDone()
                    + " tasks are done, but job.xml has " + job.tasks().size());
        }
        if (!again && (stock || !ofAnotherJob(found.identity(), now))) {
            accounts.carryOver(found.cpu(), found.elapsed());
        }
        if ((info.standalone() && !stock) || (again && found.prepared())) {
            checkFolder(found, now, again, forget);
        } else if (!stock && (ofAnotherJob(found.identity(), now) || redefined(found))) {
            replace(found, now, forget);
        }
        JobRecord record = records.get();
        // The stock wrapper and the first release do not say whether a task without a GPU has started. If its files
        // are not the first ones, no baseline may be taken of them.
        boolean unrecorded = record.prepared()
                && record.identity().setup().isEmpty()
                && record.restoring().isEmpty()
                && info.assignment().gpuNumber().isEmpty()
                && record.tasksDone() < job.tasks().size()
                && job.tasks().get(record.tasksDone()) instanceof ProcessSpec;
        record = unrecorded ? record.with(record.task().presumedStarted()) : record;
        records.set(record.with(now).withDigest(digestOfFirst.apply(record.tasksDone())));
    }

    private static boolean ofAnotherJob(Identity was, Identity now) {
        return !was.workunit().equals(now.workunit())
                || (!was.result().isEmpty() && !was.result().equals(now.result()));
    }

    private boolean redefined(JobRecord found) {
        return found.tasksDone() > job.tasks().size()
                || !found.tasksDigest().equals(digestOfFirst.apply(found.tasksDone()));
    }

    /** Under a client, its new files lie among the old job's. Only kernel tasks read none but those that they name. */
    private void replace(JobRecord found, Identity now, Forget forget) throws IOException {
        boolean another = ofAnotherJob(found.identity(), now);
        if (another
                && (!job.processes().isEmpty()
                        || !job.unzip().isEmpty()
                        || job.zip().isPresent())) {
            throw new BatonException("the slot was not emptied: it still holds the files of "
                    + (found.identity().result().isEmpty()
                            ? found.identity().workunit()
                            : found.identity().result())
                    + ", which could pass for this task's");
        }
        log.line(
                another
                        ? "restart: the record is of another workunit or result; starting over"
                        : "restart: the finished tasks have other definitions now; starting over, " + found.tasksDone()
                                + " tasks lost");
        forget.run();
        files.deleteCopies();
        deleteOutputZip();
        records.save(JobRecord.BLANK.unpacked(List.of()).with(now).withDigest(digestOfFirst.apply(0)));
    }

    private void deleteOutputZip() throws IOException {
        if (job.zip().isPresent()) {
            Durable.delete(slot.target(job.zip().get().name()));
        }
    }

    private void checkFolder(JobRecord found, Identity now, boolean again, Forget forget) throws IOException {
        NamedFiles named = new NamedFiles(slot, files.scanner(), job);
        FolderEdits edits = new FolderEdits(job, files, named, found, records.storedAt());
        for (String name : files.store().names()) {
            Optional<Snapshot> snapshot = files.store().read(name);
            if (snapshot.isPresent() && edits.applyTo(snapshot.get())) {
                files.store().write(name, snapshot.get());
            }
        }
        int next = found.tasksDone();
        Optional<String> whole = again ? Optional.of("asked to run again") : staleBecause(found, now, edits);
        Optional<String> current = Optional.empty();
        if (whole.isEmpty() && found.task().started() && next < job.tasks().size()) {
            String definition = found.task().definition();
            current = edits.firstAffected() == next
                    ? Optional.of(edits.cause())
                    : Optional.of("task " + (next + 1) + " has another definition now")
                            .filter(why -> !definition.isEmpty()
                                    && !definition.equals(job.tasks().get(next).digest()));
        }
        FreshStart fresh = new FreshStart(slot, log, job, files, named);
        if (current.isPresent() && fresh.ofTask(found.with(now).with(TaskRecord.NOT_STARTED), current.get())) {
            return;
        } else if (whole.isPresent() || current.isPresent()) {
            forget.run();
            JobRecord blank = JobRecord.BLANK.with(now).withDigest(digestOfFirst.apply(0));
            fresh.ofJob(blank, whole.isPresent() ? whole.get() : current.get(), again, edits.doubtful());
        } else if (!found.identity().left().isEmpty()) {
            if (!found.identity().left().equals(zipDigest())) {
                deleteOutputZip();
            }
            // From here on the files change, and the list no longer tells the user's edits from the job's.
            records.save(records.get().with(now));
        }
    }

    private Optional<String> staleBecause(JobRecord found, Identity now, FolderEdits edits) {
        Identity was = found.identity();
        if (ofAnotherJob(was, now)) {
            return Optional.of("the record is of another workunit or result");
        } else if (redefined(found)) {
            return Optional.of("the finished tasks have other definitions now");
        } else if (!was.setup().isEmpty() && !was.setup().equals(now.setup())) {
            return Optional.of("the arguments, the daemons or the input zips are others now");
        }
        return edits.firstAffected() < found.tasksDone() && found.prepared()
                ? Optional.of(edits.cause())
                : Optional.empty();
    }

    /** With no client, lists the files as this run leaves them. No process may be running. */
    public void leave() {
        try {
            JobRecord record = records.get();
            if (info.standalone() && record.baseline() >= 0) {
                FolderEdits.listLeft(files, new NamedFiles(slot, files.scanner(), job));
                records.save(record.with(record.identity().withLeft(zipDigest())));
            }
        } catch (IOException | UncheckedIOException | BatonException e) {
            log.warning("the next run may miss an edit, as this one's files cannot be listed: " + e.getMessage());
        }
    }

    private String zipDigest() {
        return job.zip().isEmpty()
                ? "none"
                : Text.digest(List.of(job.zip().get().patterns().toString()));
    }
}
