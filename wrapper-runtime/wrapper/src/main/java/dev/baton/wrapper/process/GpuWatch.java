package dev.baton.wrapper.process;

import dev.baton.BatonException;
import dev.baton.JobStopped;
import dev.baton.device.Choice;
import dev.baton.device.DeviceInfo;
import dev.baton.device.RestartRule;
import dev.baton.device.RestartRule.Change;
import dev.baton.device.RestartRule.Seat;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Session;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import dev.baton.rules.FaultRule.Blame;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.jobxml.ProcessSpec.Flag;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The restart rule for process tasks. Only a job that has a GPU has one of these. */
public final class GpuWatch {
    private final Session session;
    private final Slot slot;
    private final Supervisor supervisor;
    private final JobSpec job;
    private final JobRecord record;
    private @Nullable Probe probe;
    private boolean answered;
    private Optional<DeviceInfo> device = Optional.empty();

    /** Whether the recorded GPU is this start's, so that it takes on what the probe finds. */
    private boolean recordedHere;

    private Optional<Seat> resumedFrom = Optional.empty();
    private final Optional<Seat> earlier;

    public GpuWatch(Session session, Supervisor supervisor, JobSpec job, JobRecord record) {
        this.session = session;
        this.supervisor = supervisor;
        this.job = job;
        this.record = record;
        slot = session.slot();
        earlier = record.running;
    }

    /** Records the files before the job's first task, which is where the last resort starts from. */
    public void beforeJob() throws IOException {
        if (record.tasksDone == 0 && record.recorded.isEmpty() && !Files.exists(Baseline.file(slot, 0))) {
            new BaselineTaker(session).take(0, named(), record.zips);
        }
    }

    /** Gets ready to run a task, and returns whether it has to start over first. */
    public boolean beforeTask(ProcessSpec task) throws IOException {
        if (task.has(Flag.DEVICE_BOUND) || !task.deviceFiles().isEmpty()) {
            awaitProbe();
        }
        String stamp = ProcessRun.checkpointStamp(slot, task);
        boolean started = record.recorded.isPresent();
        if (started && !recordedHere && !stamp.isEmpty() && !stamp.equals(record.stamp)) {
            // It wrote a checkpoint that the last start had no time to note.
            record.recorded = record.running;
        }
        if (started && task.has(Flag.DEVICE_BOUND) && change(record.recorded) == Change.MODEL) {
            return true;
        }
        noteRunning();
        if (record.foreignFiles && !task.deviceFiles().isEmpty()) {
            removeDeviceFiles();
        }
        if (!started) {
            if (record.tasksDone > 0) {
                new BaselineTaker(session).take(record.tasksDone, named(), List.of());
            }
            recordedHere = true;
        }
        resumedFrom = recordedHere ? Optional.empty() : record.recorded;
        record.stamp = stamp;
        note();
        return false;
    }

    /** The GPU, for a task whose macros need it; for any other it does not wait. */
    public Optional<DeviceInfo> deviceFor(ProcessSpec task) throws IOException {
        if (task.mentions(Macros.PLATFORM_INDEX)
                || task.mentions(Macros.DEVICE_INDEX)
                || (task.mentions(Macros.GPU_VENDOR)
                        && session.info().assignment().gpuType().isEmpty())) {
            awaitProbe();
        }
        return device;
    }

    /** Starts the probe or takes its answer. Returns whether that is still to come. */
    public boolean look() throws IOException {
        if (!answered && !session.control().stopping()) {
            Optional<Choice> choice = probe().result();
            if (choice.isPresent()) {
                take(choice.get());
                note();
            }
        }
        if (answered && resumedFrom.isPresent()) {
            session.log()
                    .line("restart: " + resumedFrom.get() + " -> " + seat()
                            + ": resuming the task as it is, no saved work lost");
            resumedFrom = Optional.empty();
        }
        return !answered;
    }

    /** Notes that this GPU wrote the task's checkpoint, which shows that it works. */
    public void checkpointed(ProcessSpec task) throws IOException {
        record.stamp = ProcessRun.checkpointStamp(slot, task);
        if (!recordedHere) {
            recordedHere = true;
            note();
        }
    }

    /** Judges a task's failure. Empty means that the task should start over. */
    public Optional<Outcome> failed(Outcome failure) throws IOException {
        awaitProbe();
        if (change(record.recorded) != Change.NONE && !recordedHere) {
            return Optional.empty();
        } else if (seat().fingerprint().isEmpty()) {
            return Optional.of(failure);
        }
        Choice now = new Probe(session, supervisor, seat().fingerprint())
                .await()
                .orElseThrow(() -> new JobStopped("the job was told to stop"));
        return Optional.of(
                now instanceof Choice.Use
                        ? failure
                        : session.faults()
                                .judge(Blame.COMPUTER, "The task failed, and " + seat() + " no longer answers"));
    }

    /** Puts the files back, with no process running. The record then says which task is next: this one, or the first. */
    public void startOver(ProcessSpec task, Path directory, String noTasksDigest) throws IOException {
        int from = record.tasksDone;
        StartOver plan = plan(from);
        Optional<String> obstacle = plan.obstacle();
        if (obstacle.isPresent() && from > 0 && Files.exists(Baseline.file(slot, 0))) {
            from = 0;
            plan = plan(0);
        }
        if (plan.obstacle().isPresent()) {
            throw new BatonException("the task must start over on " + seat() + ", but it changed "
                    + obstacle.orElseThrow() + ", which was too large to keep a copy of");
        }
        session.log()
                .line("restart: " + record.recorded.map(Seat::toString).orElse("an unknown GPU") + " -> " + seat()
                        + ": starting over"
                        + (from < record.tasksDone
                                ? " from the first task, as " + obstacle.orElseThrow() + " cannot be restored; "
                                        + record.tasksDone + " tasks and "
                                : ", ")
                        + Text.fixed(100 * record.fraction, 1) + "% of " + task.application() + " lost"
                        + (directory.normalize().startsWith(slot.directory())
                                ? ""
                                : "; its files in " + directory + " could not be reset"));
        record.startingOver = true;
        // The files that come back may be older than this GPU's turn.
        record.foreignFiles |= change(record.recorded).compareTo(Change.DRIVER) >= 0;
        if (from < record.tasksDone) {
            record.moveTo(0, noTasksDigest);
        }
        record.save(session.accounts());
        finishStartingOver(plan);
    }

    /** Completes a start-over that was cut short, before anything runs. */
    public void recover() throws IOException {
        if (record.startingOver) {
            StartOver plan = plan(record.tasksDone);
            if (plan.obstacle().isPresent()) {
                throw new BatonException(
                        "the task was starting over, but " + plan.obstacle().get() + " cannot be restored");
            }
            finishStartingOver(plan);
        }
    }

    private void finishStartingOver(StartOver plan) throws IOException {
        plan.run();
        session.outputSync().sync();
        record.startingOver = false;
        record.moveTo(record.tasksDone, record.tasksDigest);
        record.save(session.accounts());
    }

    private StartOver plan(int task) throws IOException {
        Baseline baseline = Baseline.read(slot, task)
                .orElseThrow(() -> new BatonException(
                        "the task must start over, but " + Baseline.file(slot, task) + " is damaged"));
        return new StartOver(slot, baseline, names(each -> Stream.of(each.stdout(), each.stderr())));
    }

    private List<String> named() {
        return names(task -> Stream.of(task.stdout(), task.stderr(), task.checkpointFile(), task.fractionFile()));
    }

    private List<String> names(Function<ProcessSpec, Stream<String>> of) {
        return job.processes().stream()
                .flatMap(of)
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }

    /** Removes those of every task, as a later one's were compiled before the same change. */
    private void removeDeviceFiles() throws IOException {
        for (String pattern : names(task -> task.deviceFiles().stream())) {
            PathMatcher matcher = FileSystems.getDefault().getPathMatcher("glob:" + pattern);
            for (String name : Baseline.walk(slot)) {
                if (matcher.matches(Path.of(name))) {
                    session.log()
                            .line("removing " + name + ", which may be for another model or driver than " + seat());
                    Durable.deleteTree(slot.file(name));
                }
            }
        }
        session.outputSync().sync();
        record.foreignFiles = false;
    }

    private Probe probe() throws IOException {
        if (probe == null) {
            Durable.directory(slot.file(Slot.STATE));
            probe = new Probe(session, supervisor, Optional.empty());
        }
        return probe;
    }

    private void awaitProbe() throws IOException {
        if (!answered) {
            take(probe().await().orElseThrow(() -> new JobStopped("the job was told to stop")));
        }
    }

    private void take(Choice choice) {
        answered = true;
        if (choice instanceof Choice.Use use) {
            device = Optional.of(use.device());
            session.log().line(use.toString());
        } else {
            logUnidentified(choice.reason());
        }
    }

    /** States the device, if the job ends before the probe has. */
    public void end() {
        if (!answered && probe != null) {
            logUnidentified("the job ended first");
        }
    }

    private void logUnidentified(String cause) {
        session.log()
                .line("device: " + unidentified() + ", "
                        + session.info().assignment().source() + "; not identified: " + cause);
    }

    private Seat unidentified() {
        return new Seat(
                session.info().assignment().gpuType(),
                session.info().assignment().gpuNumber().orElseThrow(),
                Optional.empty());
    }

    /** This start's GPU. One that does not answer is taken to be the one that last had its type and number. */
    private Seat seat() {
        Seat bare = unidentified();
        if (device.isPresent()) {
            return new Seat(bare.type(), bare.number(), Optional.of(device.get().fingerprint()));
        }
        return earlier.isPresent() && RestartRule.change(earlier.get(), bare) == Change.NONE ? earlier.get() : bare;
    }

    private Change change(Optional<Seat> before) {
        return before.isPresent() ? RestartRule.change(before.get(), seat()) : Change.NONE;
    }

    private void noteRunning() {
        record.foreignFiles |= change(record.running).compareTo(Change.DRIVER) >= 0;
        record.running = Optional.of(seat());
    }

    private void note() throws IOException {
        noteRunning();
        record.recorded = recordedHere ? record.running : record.recorded;
        record.save(session.accounts());
    }
}
