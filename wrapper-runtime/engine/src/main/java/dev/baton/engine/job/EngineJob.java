package dev.baton.engine.job;

import dev.baton.Api;
import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.Client;
import dev.baton.Device;
import dev.baton.Job;
import dev.baton.JobStopped;
import dev.baton.Message;
import dev.baton.Output;
import dev.baton.State;
import dev.baton.engine.checkpoint.CheckpointStore;
import dev.baton.engine.client.Arguments;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Session;
import dev.baton.engine.device.JobDevice;
import dev.baton.engine.io.Text;
import dev.baton.rules.FaultRule.Blame;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/** {@link Job} over a session. It gathers an outcome, which its owner tells the client. */
public final class EngineJob implements Job {
    private final Session session;
    private final List<String> arguments;
    private final DoubleConsumer report;
    private final Consumer<EngineJob> onClose;
    private final Fate fate;
    private final LazyDevice device;
    private final Inputs inputs;
    private final JobState state;
    private final SafePoints safePoints;
    private final Stepper stepper;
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
        this.session = session;
        this.arguments = arguments;
        this.report = report;
        this.onClose = onClose;
        CheckpointStore store = new CheckpointStore(directory);
        fate = new Fate(session);
        device = new LazyDevice(() -> new JobDevice(session, store.lastApi(), fate::end));
        inputs = new Inputs(directory.resolve("inputs"));
        state = new JobState(session, directory, store, inputs, device, fate);
        state.madeFrom("command line", Text.digest(Arguments.without("--nthreads", arguments)));
        safePoints = new SafePoints(session, state, device, fate);
        stepper = new Stepper(session.control(), state, safePoints, device, fate);
        client = new JobClient(session, state::appends);
        session.accounts().countOwnCpu(true);
        stopTicking = session.timers().onTick(this::tick);
    }

    /** Runs an app to its outcome, and releases all that it used. */
    public Outcome run(Baton.App app, int failureStatus) {
        try {
            app.run(this);
            if (client.sawStop() && fate.open()) {
                // An app that saw the stop in the client's status may have returned with its work half done.
                fate.stop();
            }
            finish();
        } catch (Throwable problem) {
            threw(problem, failureStatus);
        }
        return release(failureStatus);
    }

    /** Ends the job over what one of the app's threads threw, and returns the outcome that stands. */
    Outcome threw(Throwable problem, int failureStatus) {
        return fate.end(
                problem instanceof JobStopped
                        ? session.control().stopped()
                        : session.faults().of(problem, failureStatus));
    }

    /** Completes the appended outputs of a finished job, frees the device, and returns the outcome. */
    Outcome release(int failureStatus) {
        if (!fate.sealed()) {
            try (state) {
                if (fate.finished()) {
                    state.complete();
                }
            } catch (IOException e) {
                fate.end(session.faults().judge(Blame.COMPUTER, "The results cannot be completed: " + Text.cause(e)));
            } catch (BatonException e) {
                fate.end(session.faults().of(e, failureStatus));
            }
            fate.seal();
            safePoints.report();
            device.close();
            stopTicking.run();
            session.accounts().countOwnCpu(false);
        }
        return fate.end(
                session.control().stopping()
                        ? session.control().stopped()
                        : new Outcome.Failed(failureStatus, "the job was closed without finish()"));
    }

    private void tick() {
        safePoints.tick();
        client.tick();
        if (state.restored() || progress() > 0) {
            report.accept(progress());
        }
    }

    @Override
    public void loop(long count, Step body) {
        stepper.loop(count, body);
    }

    @Override
    public boolean poll() {
        return stepper.poll();
    }

    @Override
    public boolean pollWanted() {
        return safePoints.wanted() || fate.halted();
    }

    @Override
    public void awaitResume() {
        stepper.awaitResume();
    }

    @Override
    public void checkpoint() throws IOException {
        stepper.checkpoint();
    }

    @Override
    public Output output(String logicalName) {
        return new WholeOutput(session.slot(), logicalName, fate);
    }

    @Override
    public Path input(String logicalName) {
        Path file = resolve(logicalName);
        if (!Files.exists(file)) {
            throw new BatonException("the input file " + logicalName + " is missing (" + file + ")");
        }
        inputs.add(logicalName, file);
        return file;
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
        return session.slot().resolve(logicalName);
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
        safePoints.minPeriod(period);
    }

    @Override
    public CriticalSection critical() {
        return safePoints.critical();
    }

    @Override
    public void progress(double fraction) {
        state.position().fraction(fraction);
    }

    @Override
    public double progress() {
        return state.position().fraction();
    }

    @Override
    public Duration cpuTime() {
        return Duration.ofNanos((long) (session.accounts().cpu() * 1e9));
    }

    @Override
    public Duration elapsedTime() {
        return Duration.ofNanos((long) (session.accounts().elapsed() * 1e9));
    }

    @Override
    public int cpuCount() {
        return session.info().cores();
    }

    @Override
    public void log(String line) {
        session.log().line(line);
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
        if (fate.open()) {
            stepper.conclude();
            fate.end(new Outcome.Finished(message));
        }
    }

    @Override
    public void fail(int status, Message message) {
        throw fate.fail(status, message);
    }

    @Override
    public void postpone(Duration delay, Message reason) {
        throw fate.postpone(delay, reason);
    }

    @Override
    public void close() {
        onClose.accept(this);
    }
}
