package dev.baton.wrapper.recovery;

import dev.baton.Message;
import dev.baton.device.RestartRule.Change;
import dev.baton.device.RestartRule.Seat;
import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.Outcome;
import dev.baton.rules.FaultRule.Blame;
import dev.baton.rules.Host;
import dev.baton.rules.RecoveryRule;
import dev.baton.rules.RecoveryRule.Action;
import dev.baton.rules.RecoveryRule.Event;
import dev.baton.rules.Work;
import dev.baton.shims.os.Command;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.jobxml.TaskSpec;
import dev.baton.wrapper.process.ProcessRun;
import dev.baton.wrapper.recovery.TaskRecord.Kept;
import dev.baton.wrapper.recovery.TaskRecord.Saved;
import dev.baton.wrapper.recovery.TaskRecord.Tries;
import dev.baton.wrapper.recovery.WorkCopier.Purpose;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalDouble;

/** Runs process tasks, and asks the {@link RecoveryRule} how to go on before a resume and after a failure. */
public final class TaskRecovery {
    /** A task's own files are copied before any resume on a GPU if they are this small; else only if the GPU differs. */
    private static final long SMALL_WORK = 64 << 20;

    /** What the job does for its tasks. */
    public interface Job {
        /** The task's command. The daemons are running when this returns. */
        Command commandFor(ProcessSpec task) throws IOException;

        /** Ends every process, the daemons too. */
        void stopProcesses() throws IOException;

        /** The task's working directory, if Baton cannot reset the files in it. */
        Optional<Path> directoryOutsideSlot(ProcessSpec task) throws IOException;

        /** Reports the progress of the task that is next. */
        void progress(double fraction);

        /** A short name for the definitions of the first tasks. */
        String digestOfFirst(int tasks);

        /** The weight of the tasks after the next, as a multiple of its own. */
        double laterWeight();
    }

    private final RecoveryContext context;
    private final Job job;
    private final RecordStore records;
    private final JobFiles files;
    private final AssignedGpu gpu;
    private final Accounts accounts;
    private final Remedies remedies;

    /** Whether the record already shows the next task as started, although it has yet to be. */
    private boolean begunAhead;

    /** Whether the log has said what became of the next task's saved work. */
    private boolean announced;

    public TaskRecovery(RecoveryContext context, Job job) {
        this.context = context;
        this.job = job;
        records = context.records();
        files = context.files();
        gpu = context.gpu();
        accounts = context.accounts();
        remedies = new Remedies(context, job);
    }

    /** Saves a record whose next task has not started. A task that needs no baseline then needs no save of its own. */
    public void saveBefore(Optional<TaskSpec> next, JobRecord record) throws IOException {
        records.set(record);
        if (next.isPresent()
                && next.get() instanceof ProcessSpec task
                && !files.baselineDue(task, accounts.running())) {
            begunAhead = true;
            records.save(running(record.with(record.task().begun(task, gpu.seat(), accounts.elapsed()))));
        } else {
            records.save(record);
        }
        announced = false;
    }

    /** Runs the next task. Empty means that the files have been put back, and the record says which task is next. */
    public Optional<Outcome> run(ProcessSpec task) throws IOException {
        boolean resumed = records.get().task().started() && !begunAhead;
        begunAhead = false;
        if (resumed) {
            takeLeftProgress(task);
            remedies.settleLastAttempt(task);
        }
        job.progress(records.get().task().saved().fraction());
        if (task.has(ProcessSpec.Flag.DEVICE_BOUND)
                || !task.deviceFiles().isEmpty()
                || records.get().task().saved().binding() != Work.Binding.PORTABLE
                || records.get().task().setAside().isPresent()) {
            gpu.identify();
        }
        if (resumed) {
            Work current = remedies.current(task);
            Action action = decide(Event.START, current);
            if (!(action instanceof RecoveryRule.Resume || action instanceof RecoveryRule.Recompile)) {
                return gpu.wentMissing()
                        ? Optional.of(postpone(gpuName() + " no longer answers"))
                        : recover(task, Event.START, current, "the task must leave " + name(current.gpu()));
            }
            keepForUndo(task, current);
        }
        prepare(task, resumed);
        TaskWatch watch = new TaskWatch(task, resumed, announced, context, job::progress);
        return judge(task, context.runner().run(task, job.commandFor(task), watch), watch);
    }

    /** Takes the progress that a kill kept out of the record. It is saved before its file is deleted. */
    private void takeLeftProgress(ProcessSpec task) throws IOException {
        OptionalDouble left = context.runner().leftProgress(task);
        TaskRecord state = records.get().task();
        if (left.isPresent()) {
            records.set(records.get().with(state.with(state.saved().at(left.getAsDouble()))));
        }
    }

    private void keepForUndo(ProcessSpec task, Work current) throws IOException {
        if (gpu.exists()) {
            Optional<Kept> kept =
                    files.keep(task, current, Purpose.UNDO, records.get().baseline(), bytes -> {
                        if (bytes > SMALL_WORK) {
                            gpu.identify();
                        }
                        return bytes <= SMALL_WORK || current.changeTo(gpu.seat()) != Change.NONE;
                    });
            records.set(records.get().with(records.get().task().withBeforeAttempt(kept)));
        }
    }

    /** Gets the files and the record ready for a run. */
    private void prepare(ProcessSpec task, boolean resumed) throws IOException {
        records.set(running(records.get()));
        if (resumed) {
            records.save(records.get());
        }
        context.runner().clearProgress(task);
        JobRecord.DeviceFiles deviceFiles = records.get().deviceFiles();
        if (gpu.exists() && deviceFiles.foreign() && !task.deviceFiles().isEmpty()) {
            files.removeDeviceFiles(gpu.seat().orElseThrow());
            records.set(records.get().with(new JobRecord.DeviceFiles(deviceFiles.lastGpu(), false)));
        }
        TaskRecord state = records.get().task();
        if (!state.started()) {
            if (files.baselineDue(task, accounts.running())) {
                files.takeBaseline(accounts.running());
            }
            records.save(records.get().with(state.begun(task, gpu.seat(), accounts.elapsed())));
            files.tidy();
        } else {
            // The GPU of a task that was begun ahead may have been identified since.
            Saved saved = resumed
                    ? state.saved()
                    : state.saved().on(gpu.seat(), state.saved().stamp());
            records.saveIfChanged(records.get().with(state.with(saved)));
        }
    }

    private JobRecord running(JobRecord record) {
        Optional<Seat> seat = gpu.seat();
        return seat.isPresent() ? record.with(record.deviceFiles().ranOn(seat.get())) : record;
    }

    private Optional<Outcome> judge(ProcessSpec task, ProcessRun.Result result, TaskWatch watch) throws IOException {
        if (result instanceof ProcessRun.Succeeded) {
            watch.announce();
            return Optional.of(new Outcome.Finished());
        } else if (result instanceof ProcessRun.Failed failed) {
            return failed(task, failed.cause(), watch);
        }
        watch.save();
        return Optional.of(
                result instanceof ProcessRun.Killed killed
                        ? context.faults().judge(killed.blame(), killed.cause())
                        : context.control().stopped());
    }

    private Optional<Outcome> failed(ProcessSpec task, String cause, TaskWatch watch) throws IOException {
        boolean gpuLost = gpu.stoppedAnswering();
        watch.save();
        if (gpuLost) {
            return Optional.of(postpone("The task failed, and " + gpuName() + " no longer answers"));
        }
        TaskRecord state = records.get().task();
        Work tried =
                state.beforeAttempt().isPresent() ? state.beforeAttempt().get().work() : remedies.current(task);
        boolean sameGpu = tried.changeTo(gpu.seat()) == Change.NONE;
        boolean own = watch.ownsTheWork()
                || (sameGpu && (watch.settled() || state.tries().failed()));
        if (own && gpu.driverIsDown()) {
            return Optional.of(postpone("The task failed, and no driver finds " + gpuName()));
        } else if (own) {
            return recover(task, Event.FAILED, tried, cause);
        }
        job.stopProcesses();
        boolean foreign = !tried.refusedOn(gpu.seat()).fits(gpu.seat());
        // Work that another GPU's attempt has spoilt for good is as unusable as a damaged checkpoint.
        boolean spoilt = foreign && !remedies.undoAttempt(task, tried.refusedOn(gpu.seat()));
        Work current = spoilt ? new Work(gpu.seat(), Work.Binding.PORTABLE, tried.progress(), tried.running()) : tried;
        return recover(task, Event.REFUSED, current, cause);
    }

    /** Carries out the rule's action. Work that turns out to be no longer there is struck out, and the rule asked again. */
    private Optional<Outcome> recover(ProcessSpec task, Event event, Work tried, String cause) throws IOException {
        Work current = event == Event.REFUSED ? tried.refusedOn(gpu.seat()) : tried;
        while (true) {
            Action action = decide(event, current);
            String line = "restart: " + move(current.gpu(), gpu.seat());
            if (action instanceof RecoveryRule.Wait wait) {
                remedies.noteTries(tries -> new Tries(wait.waits(), false, tries.lostSeconds()));
                context.log()
                        .line(line + "the work needs its own GPU, and is kept; wait "
                                + wait.waits().count());
                return Optional.of(new Outcome.Postponed(wait.delay(), Message.of(wait.reason())));
            } else if (action instanceof RecoveryRule.Fail) {
                remedies.noteTries(tries -> new Tries(tries.waits(), true, tries.lostSeconds()));
                return Optional.of(new Outcome.Failed(Outcome.CHILD_FAILED, cause));
            } else if (action instanceof RecoveryRule.Resume || action instanceof RecoveryRule.Recompile) {
                return Optional.empty();
            }
            job.stopProcesses();
            Optional<String> done = files.undisturbed(() -> remedies.carryOut(action, task, current, cause));
            if (done.isPresent()) {
                announced = true;
                context.log().line(line + action.reason() + "; " + done.get());
                return Optional.empty();
            }
        }
    }

    private Action decide(Event event, Work current) {
        Host host = gpu.host(Instant.ofEpochMilli(context.clock().epochMillis()));
        double whole = current.progress() > 0 ? current.running().toSeconds() / current.progress() : 0;
        Duration later = Duration.ofSeconds((long) Math.min(1e9, whole * job.laterWeight()));
        return RecoveryRule.decide(records.get().situation(event, current, host.reserving(later)));
    }

    private Outcome postpone(String reason) {
        return context.faults().judge(Blame.COMPUTER, reason);
    }

    private String gpuName() {
        return name(gpu.seat());
    }

    private static String name(Optional<Seat> seat) {
        return seat.isPresent() ? seat.get().toString() : "no GPU";
    }

    /** The start of a log line about a restart: nothing for a job that has never had a GPU. */
    static String move(Optional<Seat> from, Optional<Seat> to) {
        return from.isEmpty() && to.isEmpty() ? "" : name(from) + " -> " + name(to) + ": ";
    }
}
