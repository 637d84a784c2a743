package dev.baton.engine.job;

import dev.baton.Api;
import dev.baton.Baton;
import dev.baton.Client;
import dev.baton.Device;
import dev.baton.Job;
import dev.baton.Message;
import dev.baton.Output;
import dev.baton.Phase;
import dev.baton.State;
import dev.baton.engine.checkpoint.CheckpointStore;
import dev.baton.engine.checkpoint.CheckpointWriter;
import dev.baton.engine.checkpoint.SavedWork;
import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.Arguments;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.JobInfo;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Session;
import dev.baton.engine.client.Slot;
import dev.baton.engine.device.JobDevice;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/** {@link Job}: wires a job's parts together. It gathers an outcome, which its owner tells the client. */
public final class EngineJob implements Job {
    /** The exit status for a linked app that throws. */
    static final int APP_FAILED = 1;

    private final Slot slot;
    private final Log log;
    private final JobInfo info;
    private final Accounts accounts;
    private final Path directory;
    private final List<String> arguments;
    private final Consumer<EngineJob> onClose;
    private final LifeCycle life = new LifeCycle();
    private final Position position;
    private final JobOutcome outcome;
    private final LazyDevice device;
    private final FileCalls files;
    private final Outputs outputs;
    private final CheckpointStore store;
    private final CheckpointWriter writer;
    private final SaveSchedule schedule;
    private final CriticalSections critical;
    private final JobState state;
    private final Rollback rollback;
    private final Checkpointer checkpointer;
    private final SafePoints safePoints;
    private final WorkLoop work;
    private final JobClient client;
    private final Runnable stopTicking;

    /**
     * A job whose state lives in the given directory.
     *
     * @param report is told the fraction done
     * @param onClose runs when the app closes the job
     */
    public EngineJob(
            Session session,
            Path directory,
            List<String> arguments,
            DoubleConsumer report,
            Consumer<EngineJob> onClose) {
        this.directory = directory;
        this.arguments = arguments;
        this.onClose = onClose;
        slot = session.slot();
        log = session.log();
        info = session.info();
        accounts = session.accounts();
        Control control = session.control();
        position = new Position(accounts::running);
        outcome = new JobOutcome(life, control, session.faults());
        store = new CheckpointStore(directory);
        device = new LazyDevice(() -> new JobDevice(
                session, outcome.attempt("The task's state cannot be read", store::lastApi), outcome::end));
        Inputs inputs = new Inputs(directory, session.platform(), log);
        outputs = new Outputs(slot, directory, inputs);
        Declarations declared = new Declarations();
        SavedWork saved = new SavedWork(directory, accounts::elapsed);
        WorkMover mover = new WorkMover(saved, store, outputs, slot, info, log);
        Restorer restorer = new Restorer(
                declared, saved, store, mover, inputs, outputs, position, device, info, session.clock(), outcome, log);
        writer = new CheckpointWriter(store, declared.sections.values());
        schedule = new SaveSchedule(accounts::running, () -> info.initData().checkpointPeriod());
        critical = new CriticalSections(session.stopDeadline());
        files = new FileCalls(slot, inputs, outputs, declared, life, outcome);
        Harvest harvest = new Harvest(declared, device, outcome);
        state = new JobState(life, declared, restorer, outputs, device, schedule, position, harvest, files, outcome);
        state.madeFrom("workunit", info.initData().workunit());
        state.madeFrom("command line", Arguments.digest(arguments));
        rollback = new Rollback(directory, restorer, outcome, log);
        checkpointer = new Checkpointer(
                state,
                restorer,
                writer,
                rollback,
                device,
                accounts,
                session.faults(),
                session.mailbox(),
                session.clock(),
                log);
        safePoints = new SafePoints(life, control, session.stopDeadline(), schedule, critical, checkpointer, device);
        work = new WorkLoop(
                life, state, position, safePoints, checkpointer, harvest, device, outcome, control, session.clock());
        client = new JobClient(
                info, session.client(), session.mailbox(), accounts, outputs, new AppTimers(life, log), outcome);
        accounts.countOwnCpu(true);
        stopTicking = session.timers().onTick(() -> tick(report));
    }

    /** Moves the staged results of a job that is on record as finished into place, and deletes its state. It can be run again. */
    public static void complete(Session session, Path directory) throws IOException {
        Outputs.commit(session.slot(), directory);
        Durable.deleteTree(directory);
    }

    /** Deletes the state of a job that will not go on, and its staged results. */
    public static void discard(Session session, Path directory) throws IOException {
        discard(session.slot(), directory);
    }

    private static void discard(Slot slot, Path directory) throws IOException {
        // The checkpoints go first, so that none is left to count on a result that has gone.
        new CheckpointStore(directory).clear();
        Outputs.discardStaged(slot, directory);
        Durable.deleteTree(directory);
    }

    /** Runs an app to its outcome, and releases all that it used. */
    public Outcome run(Baton.App app, int failureStatus) {
        outcome.failureStatus(failureStatus);
        try {
            app.run(this);
            if (client.sawStop() && outcome.undecided()) {
                // An app that saw the stop in the client's status may have returned with its work half done.
                outcome.stop();
            }
            finish();
        } catch (Throwable problem) {
            threw(problem);
        }
        return release();
    }

    /** Ends the job over what one of the app's threads threw, and returns the outcome that stands. */
    Outcome threw(Throwable problem) {
        device.inUse().ifPresent(open -> open.appThrew(problem));
        return outcome.threw(problem);
    }

    /** Completes the results of a finished job, frees the device, and returns the outcome. */
    synchronized Outcome release() {
        if (life.phase() != LifeCycle.Phase.CLOSED) {
            stopTicking.run();
            // An interrupt that the app has left on this thread would close the files.
            Thread.interrupted();
            try {
                closeFiles();
            } catch (IOException e) {
                outcome.fileError("The results cannot be completed", e);
            } catch (RuntimeException e) {
                outcome.threw(e);
            }
            life.closed();
            checkpointer.report();
            device.close();
            accounts.countOwnCpu(false);
        }
        return outcome.settle();
    }

    private void closeFiles() throws IOException {
        writer.close();
        try {
            if (outcome.finished()) {
                state.flush();
                outputs.finish();
            }
        } finally {
            state.closeFiles();
        }
        if (outcome.lostForGood() && !info.standalone() && outputs.anyStaged()) {
            discard(slot, directory);
        }
    }

    private void tick(DoubleConsumer report) {
        if (life.savesState() && schedule.update(writer.busy())) {
            writer.reserve();
        }
        if (life.phase() != LifeCycle.Phase.DECLARING || progress() > 0) {
            report.accept(progress());
        }
    }

    @Override
    public void loop(Phase... phases) {
        work.loop(new LoopPlan(List.of(phases)));
    }

    @Override
    public void setUp(long steps, Step step) {
        work.setUp(Phase.steps(steps, step));
    }

    @Override
    public boolean poll() {
        return work.poll();
    }

    @Override
    public boolean pollWanted() {
        return safePoints.wanted() || outcome.halted();
    }

    @Override
    public void awaitResume() {
        safePoints.awaitResume();
    }

    @Override
    public void checkpoint() throws IOException {
        work.checkpoint();
    }

    @Override
    public Output output(String logicalName) {
        return files.output(logicalName);
    }

    @Override
    public Path input(String logicalName) {
        return files.input(logicalName);
    }

    @Override
    public JobDevice device() {
        return device.get();
    }

    @Override
    public Device device(Api api) {
        device().require(api);
        return device();
    }

    @Override
    public List<String> arguments() {
        return arguments;
    }

    @Override
    public Path resolve(String logicalName) {
        return files.resolve(logicalName);
    }

    @Override
    public State state() {
        return state;
    }

    @Override
    public Client client() {
        return client;
    }

    @Override
    public void minCheckpointPeriod(Duration period) {
        schedule.minPeriod(period);
    }

    @Override
    public CriticalSection critical() {
        return critical.enter();
    }

    @Override
    public void progress(double fraction) {
        position.fraction(fraction);
    }

    @Override
    public double progress() {
        return position.fraction();
    }

    @Override
    public Duration cpuTime() {
        return Duration.ofNanos((long) (accounts.cpu() * 1e9));
    }

    @Override
    public Duration elapsedTime() {
        return Duration.ofNanos((long) (accounts.elapsed() * 1e9));
    }

    @Override
    public int cpuCount() {
        return info.cores();
    }

    @Override
    public void log(String line) {
        log.line(line);
    }

    @Override
    public void finish() {
        finish(Optional.empty());
    }

    @Override
    public void finish(Message message) {
        finish(Optional.of(message));
    }

    private void finish(Optional<Message> message) {
        if (outcome.undecided()) {
            state.collectHits();
            device.finish();
            // A loop has checked its own last state.
            if (life.phase() != LifeCycle.Phase.AFTER_LOOP && !state.valid()) {
                throw rollback.byRestart("The final state failed its check");
            }
            files.writeHits();
            outcome.end(new Outcome.Finished(message));
        }
    }

    @Override
    public void fail(int status, Message message) {
        throw outcome.fail(status, message);
    }

    @Override
    public void postpone(Duration delay, Message reason) {
        throw outcome.postpone(delay, reason);
    }

    @Override
    public void close() {
        onClose.accept(this);
    }
}
