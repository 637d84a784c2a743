package dev.baton.wrapper.recovery;

import dev.baton.BatonException;
import dev.baton.device.RestartRule.Change;
import dev.baton.device.RestartRule.Seat;
import dev.baton.rules.RecoveryRule;
import dev.baton.rules.RecoveryRule.Action;
import dev.baton.rules.Waits;
import dev.baton.rules.Work;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.recovery.JobFiles.CheckpointChange;
import dev.baton.wrapper.recovery.TaskRecord.Kept;
import dev.baton.wrapper.recovery.TaskRecord.Saved;
import dev.baton.wrapper.recovery.TaskRecord.Tries;
import dev.baton.wrapper.recovery.WorkCopier.Purpose;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The changes to a process task's files that the recovery rule can ask for. Each is made with no process running. */
final class Remedies {
    private final RecoveryContext context;
    private final TaskRecovery.Job job;
    private final RecordStore records;
    private final JobFiles files;

    Remedies(RecoveryContext context, TaskRecovery.Job job) {
        this.context = context;
        this.job = job;
        records = context.records();
        files = context.files();
    }

    private TaskRecord state() {
        return records.get().task();
    }

    private void set(TaskRecord next) {
        records.set(records.get().with(next));
    }

    /** The work in the task's files as they are. */
    Work current(ProcessSpec task) throws IOException {
        boolean saved = task.checkpointFile().isEmpty()
                || context.runner().checkpointStamp(task).isPresent();
        return state().saved().work(task, context.accounts().elapsed(), saved);
    }

    void noteTries(UnaryOperator<Tries> change) throws IOException {
        records.save(records.get().with(state().with(change.apply(state().tries()))));
    }

    /** Works out whose work the files hold, after a run that was stopped before that was clear or on record. */
    void settleLastAttempt(ProcessSpec task) throws IOException {
        Optional<Seat> lastGpu = records.get().deviceFiles().lastGpu();
        String stamp = context.runner().checkpointStamp(task).orElse("");
        Saved saved = state().saved();
        Optional<Kept> before = state().beforeAttempt();
        boolean wrote = !stamp.isEmpty()
                && !stamp.equals(saved.stamp())
                && !saved.stamp().equals(Saved.RESTORED);
        if (before.isPresent()) {
            CheckpointChange change = files.checkpointSince(before.get(), task);
            boolean moved = before.get().work().changeTo(lastGpu) != Change.NONE;
            wrote = change == CheckpointChange.REWRITTEN;
            if (wrote) {
                set(state().withEarlier(before));
            } else if ((moved || change == CheckpointChange.GONE)
                    && undoAttempt(task, before.get().work())) {
                return;
            }
        }
        TaskRecord settled = state().withBeforeAttempt(Optional.empty());
        set(settled.with(saved.on(wrote && lastGpu.isPresent() ? lastGpu : saved.gpu(), stamp)));
    }

    /** Puts the files back as they were before the last run, which held this work. Returns whether it could. */
    boolean undoAttempt(ProcessSpec task, Work work) throws IOException {
        Optional<Kept> before = state().beforeAttempt();
        if (before.isPresent()) {
            return files.undisturbed(() -> restore(before.get(), work, state()));
        }
        // With no copy, the run is taken to have been harmless if it left the checkpoint alone.
        String stamp = context.runner().checkpointStamp(task).orElse("");
        if (!stamp.equals(state().saved().stamp())) {
            return false;
        }
        set(state().with(Saved.restored(work, context.accounts().elapsed())));
        return true;
    }

    /** Makes kept work the current work, with the rest of the task's record as given. Returns whether it could. */
    private boolean restore(Kept kept, Work work, TaskRecord rest) throws IOException {
        Optional<Restoration> plan = exactPlan(SnapshotStore.kept(kept.number()));
        if (plan.isPresent()) {
            restore(kept, work, rest, plan.get());
        }
        return plan.isPresent();
    }

    private void restore(Kept kept, Work work, TaskRecord rest, Restoration plan) throws IOException {
        TaskRecord next = rest.withBeforeAttempt(Optional.empty())
                .with(Saved.restored(work, context.accounts().elapsed()));
        JobRecord record = records.get();
        // The device files that come back are those of the GPU that made the work.
        JobRecord.DeviceFiles deviceFiles =
                new JobRecord.DeviceFiles(work.gpu(), record.deviceFiles().foreign());
        files.restore(SnapshotStore.kept(kept.number()), plan, record.with(next).with(deviceFiles));
        job.progress(work.progress());
    }

    private Optional<Restoration> exactPlan(String snapshot) throws IOException {
        return files.plan(snapshot).filter(plan -> plan.obstacles().isEmpty());
    }

    /**
     * Goes back, takes up or starts over, and says what that came to. Empty means that the kept work could not be
     * restored, and is now struck from the record.
     *
     * @param cause why the task cannot go on as it is
     * @throws BatonException if it cannot start over
     */
    Optional<String> carryOut(Action action, ProcessSpec task, Work current, String cause) throws IOException {
        if (action instanceof RecoveryRule.StartOver over) {
            return Optional.of(startOver(task, current, over.keepCurrent(), cause));
        }
        return action instanceof RecoveryRule.TakeUp up
                ? takeUp(task, current, up.keepCurrent())
                : goBack(task, current);
    }

    private Optional<String> goBack(ProcessSpec task, Work current) throws IOException {
        Kept earlier = state().earlier().orElseThrow();
        TaskRecord rest = state().withEarlier(Optional.empty());
        // The checkpoint that was kept last may be the very one that has been refused.
        if (files.checkpointSince(earlier, task) == CheckpointChange.NONE || !restore(earlier, earlier.work(), rest)) {
            set(rest);
            return Optional.empty();
        }
        Work kept = earlier.work();
        Work lost = new Work(
                current.gpu(),
                current.binding(),
                current.progress() - kept.progress(),
                current.running().minus(kept.running()));
        return Optional.of("going back to an earlier one, " + amount(lost, task) + " lost");
    }

    private Optional<String> takeUp(ProcessSpec task, Work current, boolean keepCurrent) throws IOException {
        Kept wanted = state().setAside().orElseThrow();
        Optional<Kept> kept =
                keepCurrent ? setAside(task, current, records.get().baseline()) : Optional.empty();
        TaskRecord rest =
                state().withSetAside(kept).withEarlier(Optional.empty()).with(Tries.NONE);
        if (!restore(wanted, wanted.work(), rest)) {
            set(state().withSetAside(Optional.empty()));
            return Optional.empty();
        }
        return Optional.of("taking up the " + amount(wanted.work(), task) + " that was set aside"
                + (keepCurrent ? ", " + fate(current, task, kept) : ", no saved work lost"));
    }

    private String startOver(ProcessSpec task, Work current, boolean keepCurrent, String cause) throws IOException {
        int index = records.get().tasksDone();
        int from = records.get().baseline();
        // The snapshot comes first, as planning opens the directories that the task has closed.
        Optional<Kept> kept = keepCurrent ? setAside(task, current, from) : Optional.empty();
        Optional<Restoration> plan = from < 0 ? Optional.empty() : files.plan(SnapshotStore.baseline(from));
        Optional<Path> obstacle =
                plan.flatMap(found -> found.obstacles().stream().findFirst());
        if ((plan.isEmpty() || obstacle.isPresent()) && from > 0) {
            from = 0;
            kept = kept.isPresent() ? setAside(task, current, 0) : kept;
            plan = files.plan(SnapshotStore.baseline(0));
        }
        if (plan.isEmpty() || !plan.get().obstacles().isEmpty()) {
            throw new BatonException(cause + ", and cannot start over: "
                    + (obstacle.isPresent()
                            ? "it changed " + obstacle.get() + ", of which Baton could keep no copy"
                            : "its first files are not on record"));
        }
        double lost = current.fits(context.gpu().seat()) ? current.running().toMillis() / 1000.0 : 0;
        Tries tries =
                new Tries(Waits.NONE, false, Math.max(lost, state().tries().lostSeconds()));
        JobRecord after = records.get()
                .with(state().withSetAside(kept.isPresent() ? kept : state().setAside()))
                .before(from, job.digestOfFirst(from))
                .withBaseline(from);
        // The files that come back may be older than this GPU's turn.
        JobRecord.DeviceFiles deviceFiles = new JobRecord.DeviceFiles(
                after.deviceFiles().lastGpu(), context.gpu().exists());
        files.restore(
                SnapshotStore.baseline(from),
                plan.get(),
                after.with(after.task().with(tries)).with(deviceFiles));
        job.progress(0);
        return "starting over"
                + (from == index ? "" : from == 0 ? " from the first task" : " from task " + (from + 1))
                + (from < index && obstacle.isPresent() ? ", as " + obstacle.get() + " cannot be restored" : "")
                + ", " + fate(current, task, kept)
                + job.directoryOutsideSlot(task)
                        .map(directory -> "; its files in " + directory + " could not be reset")
                        .orElse("");
    }

    private Optional<Kept> setAside(ProcessSpec task, Work work, int baseline) throws IOException {
        // The checkpoint to go back to is of no use after this, and its room may be needed.
        set(state().withEarlier(Optional.empty()));
        files.tidy();
        return files.keep(task, work, Purpose.SET_ASIDE, baseline, bytes -> true);
    }

    private static String fate(Work work, ProcessSpec task, Optional<Kept> setAside) {
        return amount(work, task) + (setAside.isPresent() ? " set aside, and lost unless its GPU comes back" : " lost");
    }

    private static String amount(Work work, ProcessSpec task) {
        return (work.progress() > 0
                        ? Attempt.percent(work.progress())
                        : Math.max(0, work.running().toSeconds()) + " s")
                + " of " + task.application();
    }
}
