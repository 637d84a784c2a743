package dev.baton.wrapper.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.wrapper.jobxml.JobSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * With no client, takes a folder back to before its job or its running task, with the user's edits. What the earlier
 * run made is moved away, and never deleted.
 */
record FreshStart(Slot slot, Log log, JobSpec job, JobFiles files, NamedFiles named) {
    /** Takes only the running task back to its start. Returns false if that cannot be done exactly. */
    boolean ofTask(JobRecord after, String why) throws IOException {
        int task = after.tasksDone();
        String name = SnapshotStore.baseline(task);
        Optional<Restoration> plan = task > 0 && after.baseline() == task ? files.plan(name) : Optional.empty();
        Optional<Snapshot> first = files.store().read(SnapshotStore.baseline(0));
        if (plan.isEmpty()
                || first.isEmpty()
                || !plan.get().obstacles().isEmpty()
                || !unclear(plan.get(), first.get()).isEmpty()) {
            return false;
        }
        log.line("restart: " + why + "; starting task " + (task + 1) + " over");
        files.restore(name, plan.get(), after);
        return true;
    }

    /**
     * Takes the whole job back.
     *
     * @param after the record of a job that has not begun
     * @param asked whether the user has asked for it, and so takes the files as they are where they cannot be put back
     * @param edited files that the earlier run had changed, and that have been changed again since
     * @throws BatonException if a file cannot be put back, and the user has not asked
     */
    void ofJob(JobRecord after, String why, boolean asked, Map<Path, FileState> edited) throws IOException {
        Optional<Snapshot> first = files.store().read(SnapshotStore.baseline(0));
        Snapshot target = first.isPresent() ? first.get() : withoutNamedOutputs();
        target.files().values().removeIf(file -> file.comesFrom(FileState.ZIP));
        target.files().putAll(edited);
        Restoration plan = files.plan(target);
        Set<Path> staying = new TreeSet<>(plan.obstacles());
        staying.addAll(unclear(plan, target));
        for (Path name : staying) {
            if (!asked && !named.onlyReplaced(name)) {
                throw new BatonException(why + ", so the job must start over. But " + name
                        + " changed during the earlier run. Check it, and use 'baton run --again'");
            }
            target.files().put(name, files.scanner().state(name));
        }
        log.line("restart: " + why + "; starting the job over");
        staying.addAll(edited.keySet());
        for (Path name : staying) {
            if (!named.onlyReplaced(name)) {
                log.warning(name + " has changed since the earlier run began, and stays as it is");
            }
        }
        if (job.zip().isPresent()) {
            target.files().put(files.scanner().key(job.zip().get().name()), FileState.ABSENT);
        }
        Durable.delete(slot.file(EarlierRun.INITIAL_FILES));
        String name = SnapshotStore.baseline(0);
        files.store().write(name, target);
        files.restore(name, files.plan(target), after);
        files.deleteCopies();
    }

    /** The user's files that changed while the job ran. A program may have done that, or the user, in an editor. */
    private List<Path> unclear(Restoration plan, Snapshot first) throws IOException {
        List<Path> names = new ArrayList<>();
        for (Path name : plan.changed()) {
            FileState was = first.get(name);
            FileState now = files.scanner().state(name);
            if (was.kind() == FileState.Kind.FILE
                    && now.kind() == FileState.Kind.FILE
                    && !was.comesFrom(FileState.ZIP)
                    && !named.outputs().contains(name)
                    && !files.hasBytesOf(name, was, now)) {
                names.add(name);
            }
        }
        return names;
    }

    /** With no baseline, all that is known to be the earlier run's is what {@code job.xml} names or would zip. */
    private Snapshot withoutNamedOutputs() throws IOException {
        Snapshot target = files.scanner().scan(new Snapshot());
        Set<Path> made = new HashSet<>(named.programsOwn());
        Path list = slot.file(EarlierRun.INITIAL_FILES);
        if (job.zip().isPresent() && Disk.exists(list)) {
            Set<String> initial = new HashSet<>(
                    new String(Files.readAllBytes(list), UTF_8).lines().toList());
            for (Path name : files.scanner().entries(Path.of(""))) {
                if (!initial.contains(name.toString())
                        && !named.inputs().contains(name)
                        && job.zip().get().patterns().stream()
                                .anyMatch(pattern ->
                                        pattern.matcher(name.toString()).find())) {
                    made.add(name);
                }
            }
        }
        for (Path name : made) {
            if (target.get(name).kind() == FileState.Kind.FILE) {
                target.files().put(name, FileState.ABSENT);
            }
        }
        return target;
    }
}
