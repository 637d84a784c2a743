package dev.baton.wrapper.recovery;

import dev.baton.BatonException;
import dev.baton.device.RestartRule.Seat;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.JobInfo;
import dev.baton.engine.client.OutputSync;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.rules.Work;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.recovery.TaskRecord.Kept;
import dev.baton.wrapper.recovery.WorkCopier.Purpose;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps states of the job's files, and puts the files back to them. Keeping one is an extra: if it cannot be done, the
 * job runs without. Putting files back goes through the record, so that one that is cut short is completed later.
 */
public final class JobFiles {
    private final Slot slot;
    private final JobInfo info;
    private final Platform platform;
    private final Log log;
    private final OutputSync outputSync;
    private final JobSpec job;
    private final RecordStore records;
    private final SlotScanner scanner;
    private final SnapshotStore store;
    private final DiskRoom room;
    private final Baselines baselines;
    private final WorkCopier copier;

    public JobFiles(
            Slot slot,
            JobInfo info,
            Platform platform,
            Clock clock,
            Log log,
            Control control,
            OutputSync outputSync,
            JobSpec job,
            RecordStore records) {
        this.slot = slot;
        this.info = info;
        this.platform = platform;
        this.log = log;
        this.outputSync = outputSync;
        this.job = job;
        this.records = records;
        scanner = new SlotScanner(slot, platform, info, job);
        store = new SnapshotStore(slot, platform);
        room = new DiskRoom(slot, store, info.initData().diskBound(), clock, log);
        baselines = new Baselines(slot, platform, clock, info, scanner, store, room);
        copier = new WorkCopier(scanner, store, room, control, clock);
    }

    SlotScanner scanner() {
        return scanner;
    }

    SnapshotStore store() {
        return store;
    }

    /** Keeps the copies within the job's disk bound. It is quick, and may be called from another thread. */
    public void watchDisk() {
        room.tick();
    }

    /** Completes a restoration that was cut short, and takes stock of the copies. */
    public void open() throws IOException {
        String name = records.get().restoring();
        if (!name.isEmpty()) {
            Optional<Restoration> plan = plan(name);
            if (plan.isEmpty() || !plan.get().obstacles().isEmpty()) {
                throw new BatonException("the job's files were being put back, but "
                        + (plan.isEmpty()
                                ? slot.state(name) + " is damaged"
                                : plan.get().obstacles().get(0) + " cannot be restored"));
            }
            finish(plan.get());
        }
        if (records.get().baseline() >= 0 && info.initData().diskBound().isPresent()) {
            store.read(SnapshotStore.baseline(0)).ifPresent(room::countOutputsOf);
            tidy();
        }
    }

    boolean baselineDue(ProcessSpec task, double runningSeconds) {
        return records.get().baseline() != records.get().tasksDone() && baselines.due(task, runningSeconds);
    }

    /** Takes the baseline of the next task, and notes it in the record for the next save. */
    public void takeBaseline(double runningSeconds) throws IOException {
        JobRecord record = records.get();
        room.hold();
        try {
            // One error may pass. After two, there is probably no room for copies.
            for (boolean withCopies : List.of(true, true, false)) {
                try {
                    Snapshot taken = baselines.take(record, records.newNumber(), withCopies, runningSeconds);
                    if (record.tasksDone() == 0) {
                        room.countOutputsOf(taken);
                    }
                    records.set(record.withBaseline(record.tasksDone()));
                    room.watch(List.of());
                    return;
                } catch (IOException | UncheckedIOException | BatonException e) {
                    warn("the files to start over from", e);
                }
            }
            store.delete(SnapshotStore.baseline(record.tasksDone()));
        } finally {
            room.release();
        }
    }

    private void warn(String what, Exception problem) {
        Throwable cause = problem instanceof UncheckedIOException ? problem.getCause() : problem;
        log.warning("a copy of " + what + " cannot be kept: "
                + (cause instanceof IOException io ? Text.cause(io) : problem.getMessage()));
    }

    /** Decides from the size of a task's own files whether they are to be copied. */
    interface SizeCheck {
        boolean allows(long bytes) throws IOException;
    }

    /** Keeps the task's files as they are now, if that can be done. They rely on the given task's baseline. */
    Optional<Kept> keep(ProcessSpec task, Work work, Purpose purpose, int baseline, SizeCheck check)
            throws IOException {
        room.hold();
        try {
            // A running task's files are tried again soon in any case.
            for (int tries = purpose == Purpose.GO_BACK ? 1 : 2; tries > 0; tries--) {
                long number = records.newNumber();
                try {
                    WorkCopier.Survey survey = copier.survey(
                            task, store.read(SnapshotStore.baseline(baseline)).orElse(new Snapshot()));
                    if (check.allows(survey.bytes()) && copier.keep(survey, number, purpose)) {
                        return Optional.of(new Kept(number, records.get().tasksDone(), work));
                    }
                    tries = 0;
                } catch (IOException | UncheckedIOException e) {
                    warn("the task's work", e);
                }
                discard(SnapshotStore.kept(number));
            }
            return Optional.empty();
        } finally {
            room.release();
        }
    }

    private void discard(String name) {
        try {
            store.delete(name);
        } catch (IOException e) {
            log.warning("a copy that is not needed cannot be deleted yet: " + Text.cause(e));
        }
    }

    /** Deletes the snapshots that the record no longer names. */
    public void tidy() {
        List<String> kept = new ArrayList<>();
        for (Kept each : records.get().task().kept()) {
            kept.add(SnapshotStore.kept(each.number()));
        }
        room.watch(kept);
        try {
            store.deleteUnused(records.get());
        } catch (IOException e) {
            log.warning("a copy that is not needed cannot be deleted yet: " + Text.cause(e));
        }
    }

    /** Deletes every snapshot and copy, for a job that has no more use for them. */
    public void deleteCopies() throws IOException {
        room.hold();
        try {
            store.deleteAll();
        } finally {
            room.release();
        }
    }

    /** How a task's checkpoint file compares with a snapshot's. */
    enum CheckpointChange {
        NONE,
        /** It is missing or empty now. */
        GONE,
        /** It has other contents, or that cannot be told. */
        REWRITTEN
    }

    CheckpointChange checkpointSince(Kept kept, ProcessSpec task) throws IOException {
        Optional<Snapshot> snapshot = store.read(SnapshotStore.kept(kept.number()));
        if (snapshot.isEmpty() || task.checkpointFile().isEmpty()) {
            return CheckpointChange.REWRITTEN;
        }
        Path name = scanner.key(task.checkpointFile());
        FileState was = snapshot.get().get(name);
        FileState now = scanner.state(name);
        if (was.size() > 0 && now.size() == 0) {
            return CheckpointChange.GONE;
        }
        boolean same = was.kind() != FileState.Kind.DIRECTORY && (was.matches(now) || hasBytesOf(name, was, now));
        return same ? CheckpointChange.NONE : CheckpointChange.REWRITTEN;
    }

    /** Whether a file is known to have the contents that it had, whatever its time. */
    boolean hasBytesOf(Path name, FileState was, FileState now) throws IOException {
        if (was.kind() != FileState.Kind.FILE || now.kind() != was.kind() || now.size() != was.size()) {
            return false;
        } else if (was.comesFrom(FileState.SUM)) {
            return WorkCopier.checksum(scanner.path(name), was.size()).equals(was.source());
        }
        return was.hasCopy()
                && Disk.exists(store.source(was))
                && Files.mismatch(store.source(was), scanner.path(name)) < 0;
    }

    /** Plans putting the files back to a snapshot; empty if that is gone. No process may be running. */
    Optional<Restoration> plan(String name) throws IOException {
        Optional<Snapshot> target = store.read(name);
        return target.isEmpty() ? Optional.empty() : Optional.of(plan(target.get()));
    }

    Restoration plan(Snapshot target) throws IOException {
        Set<Path> streams = new HashSet<>();
        for (ProcessSpec task : job.processes()) {
            for (String name : List.of(task.stdout(), task.stderr())) {
                if (!name.isEmpty()) {
                    streams.add(scanner.key(name));
                }
            }
        }
        return new Restoration(scanner, store, platform, target, streams);
    }

    /** Something that plans a restoration and carries it out. */
    interface Restoring<T> {
        T run() throws IOException;
    }

    /** Runs it while no copy can be deleted for room. */
    <T> T undisturbed(Restoring<T> action) throws IOException {
        room.hold();
        try {
            return action.run();
        } finally {
            room.release();
        }
    }

    /** Puts the files back to the named snapshot. {@code after} is the record that then describes them. */
    void restore(String name, Restoration plan, JobRecord after) throws IOException {
        records.save(after.restoring(name));
        finish(plan);
    }

    private void finish(Restoration plan) throws IOException {
        // With no client the folder is the user's, and a file that seems the job's may be theirs.
        Path attic = slot.state("earlier").resolve(String.valueOf(records.newNumber()));
        boolean usersFolder = info.standalone() || !records.get().prepared();
        plan.run(usersFolder ? Optional.of(attic) : Optional.empty());
        outputSync.sync();
        records.save(records.get().restoring(""));
        tidy();
        if (usersFolder && Disk.exists(attic)) {
            log.line("the files that were in the way are now in "
                    + slot.directory().relativize(attic));
        }
    }

    /** Removes the {@code device_files} of every task, as a later one's were compiled before the same change of GPU. */
    void removeDeviceFiles(Seat gpu) throws IOException {
        List<PathMatcher> matchers = job.processes().stream()
                .flatMap(task -> task.deviceFiles().stream())
                .distinct()
                .map(pattern -> FileSystems.getDefault().getPathMatcher("glob:" + pattern))
                .toList();
        for (Path name : scanner.walk().files().keySet()) {
            if (matchers.stream().anyMatch(matcher -> matcher.matches(name))) {
                log.line("removing " + name + ", which may be for another model or driver than " + gpu);
                Durable.deleteTree(scanner.path(name));
            }
        }
        outputSync.sync();
    }
}
