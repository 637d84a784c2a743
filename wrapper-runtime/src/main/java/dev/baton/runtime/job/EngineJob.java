package dev.baton.runtime.job;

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
import dev.baton.runtime.checkpoint.Checkpoint;
import dev.baton.runtime.checkpoint.CheckpointStore;
import dev.baton.runtime.client.Arguments;
import dev.baton.runtime.client.Outcome;
import dev.baton.runtime.client.Session;
import dev.baton.runtime.client.Setbacks;
import dev.baton.runtime.device.JobDevice;
import dev.baton.runtime.io.Durable;
import dev.baton.runtime.io.Text;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** {@link Job} over a session. It gathers an outcome, which its owner tells the client. */
public final class EngineJob implements Job {
    private final Session session;
    private final List<String> arguments;
    private final DoubleConsumer report;
    private final Consumer<EngineJob> onClose;
    private final CheckpointStore store;
    private final Inputs inputs;
    private final JobState state;
    private final SafePoints safePoints;
    private final JobClient client;
    private final Runnable stopTicking;
    private final BooleanSupplier interrupted;
    private final AtomicReference<Outcome> outcome = new AtomicReference<>();
    private final AtomicLong step = new AtomicLong();
    private volatile long steps = -1;
    private volatile double progress;
    private volatile @Nullable JobDevice device;
    private boolean inLoop;
    private boolean polled;
    private volatile boolean released;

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
        store = new CheckpointStore(directory);
        inputs = new Inputs(directory.resolve("inputs"));
        state = new JobState(this, session, directory, store, inputs);
        state.madeFrom("command line", Text.digest(Arguments.without("--nthreads", arguments)));
        safePoints = new SafePoints(session, state, this);
        client = new JobClient(session, state::appends);
        interrupted = session.control()::interrupted;
        session.accounts().countOwnCpu(true);
        stopTicking = session.onTick(this::tick);
    }

    /** Runs an app to its outcome, and releases all that it used. */
    public Outcome run(Baton.App app, int failureStatus) {
        try {
            app.run(this);
            if (client.sawStop() && outcome.get() == null) {
                // An app that saw the stop in the client's status may have returned with its work half done.
                end(session.stopped());
            }
            finish();
        } catch (Throwable problem) {
            end(problem instanceof JobStopped ? session.stopped() : Outcome.Failed.of(failureStatus, problem));
        }
        return release(failureStatus);
    }

    /** Completes the appended outputs of a finished job, frees the device, and returns the outcome. */
    Outcome release(int failureStatus) {
        if (!released) {
            released = true;
            try (state) {
                if (outcome.get() instanceof Outcome.Finished) {
                    state.complete();
                }
            } catch (IOException e) {
                outcome.set(new Setbacks(session.slot()).another("The results cannot be completed: " + Text.cause(e)));
            } catch (BatonException e) {
                outcome.set(Outcome.Failed.of(failureStatus, e));
            }
            Optional.ofNullable(device).ifPresent(JobDevice::close);
            stopTicking.run();
            session.accounts().countOwnCpu(false);
        }
        end(
                session.control().stopping()
                        ? session.stopped()
                        : new Outcome.Failed(failureStatus, "the job was closed without finish()"));
        return Objects.requireNonNull(outcome.get());
    }

    /** The first outcome stands, except that work which meets trouble after it was called finished is not finished. */
    private void end(Outcome ending) {
        outcome.updateAndGet(old -> old == null || (old instanceof Outcome.Finished && !released) ? ending : old);
    }

    /** Whether this start has ended in anything but success, even if the app caught what was thrown. */
    private boolean halted() {
        Outcome current = outcome.get();
        return current != null && !(current instanceof Outcome.Finished);
    }

    /** Postpones the job over a file. A full disk is the usual cause, and the work so far is still good. */
    JobStopped setback(String what, IOException cause) {
        end(new Setbacks(session.slot()).another(what + ": " + Text.cause(cause)));
        return new JobStopped(what);
    }

    private void tick() {
        safePoints.tick();
        client.tick();
        if (state.restored() || progress > 0) {
            report.accept(progress());
        }
    }

    @Override
    public void loop(long count, Step body) {
        if (steps >= 0 || count < 0) {
            throw new IllegalStateException(
                    count < 0
                            ? "a loop cannot have " + count + " steps"
                            : "a job has one loop: let the step number choose the phase");
        } else if (!state.restored()) {
            state.madeFrom("step count", String.valueOf(count));
        }
        state.restore();
        if (step.get() > count) {
            throw new BatonException("the checkpoint is at step " + step + " of a loop that now has " + count
                    + ": change the state's version");
        }
        steps = count;
        safePoints.begin();
        attend(false);
        do {
            runSteps(count, body);
            deviceInUse().ifPresent(JobDevice::finish);
        } while (!safePoints.passesCheck());
        safePoints.freeze();
    }

    private void runSteps(long count, Step body) {
        for (long next = step.get(); next < count; next = step.get()) {
            inLoop = true;
            try {
                body.run(next);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } finally {
                inLoop = false;
            }
            step.lazySet(next + 1);
            if (halted()) {
                throw new JobStopped("the job has stopped");
            } else if (stepped()) {
                attend(true);
            }
        }
        safePoints.worked();
    }

    private boolean stepped() {
        JobDevice current = device;
        if (current != null) {
            current.stepped(interrupted);
        }
        return safePoints.wanted();
    }

    private void attend(boolean worked) {
        if (!safePoints.attend(worked)) {
            end(session.stopped());
            throw new JobStopped("the job was told to stop");
        }
    }

    @Override
    public boolean poll() {
        if (inLoop) {
            // Half a step is no state to save. The loop stops by itself when the step returns.
            awaitResume();
            return true;
        } else if (released || halted()) {
            return false;
        } else if (!polled && (state.restored() || !state.isEmpty())) {
            // This throws if the state was declared and never restored, which would otherwise never be saved.
            state.writer();
            polled = true;
            safePoints.begin();
        }
        if (stepped() && !safePoints.attend(true)) {
            end(session.stopped());
            return false;
        }
        return true;
    }

    @Override
    public boolean pollWanted() {
        return safePoints.wanted() || halted();
    }

    @Override
    public void awaitResume() {
        if (session.control().suspended() && !safePoints.inCriticalSection()) {
            session.control().awaitResume();
        }
    }

    @Override
    public void checkpoint() throws IOException {
        if (inLoop) {
            throw new IllegalStateException("the state cannot be saved in the middle of a step");
        } else if (released || halted()) {
            throw new JobStopped("the job has stopped, so its state is not saved");
        }
        safePoints.worked();
        safePoints.saveNow();
    }

    Checkpoint.Label label() {
        return state.label(step.get(), progress());
    }

    void continueFrom(Checkpoint.Label label) {
        step.set(label.step());
        progress = label.progress();
    }

    @Override
    public Output output(String logicalName) {
        return contents -> {
            if (halted()) {
                throw new JobStopped("the job has stopped, so " + logicalName + " is not written");
            }
            try {
                Durable.replace(session.slot().target(logicalName), channel -> {
                    // The app may close the stream, but the channel has to stay open for the sync.
                    OutputStream stream = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16) {
                        @Override
                        public void close() throws IOException {
                            flush();
                        }
                    };
                    contents.writeTo(stream);
                    stream.flush();
                });
            } catch (IOException e) {
                throw setback("The result " + logicalName + " cannot be written", e);
            }
        };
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
    public synchronized JobDevice device() {
        JobDevice current = device;
        if (current == null) {
            current = new JobDevice(session, store.lastApi(), this::end);
            device = current;
        }
        return current;
    }

    @Override
    public Device device(Api api) {
        device().require(api);
        return device();
    }

    Optional<JobDevice> deviceInUse() {
        JobDevice current = device;
        return current != null && current.inUse() ? Optional.of(current) : Optional.empty();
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
        if (!Double.isNaN(fraction)) {
            progress = Math.max(0, Math.min(1, fraction));
        }
    }

    @Override
    public double progress() {
        return steps > 0 ? (double) step.get() / steps : progress;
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
        return session.cores();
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
        if (outcome.get() == null) {
            deviceInUse().ifPresent(JobDevice::finish);
            if (polled && steps < 0 && state.restored() && !state.valid()) {
                failedFinalCheck();
            }
            end(new Outcome.Finished(message));
        }
    }

    /** The app's own loop has ended, so only a restart can take it back to the checkpoint. */
    private void failedFinalCheck() {
        try {
            SafePoints.requireAllowed(state.countFinalFailure());
        } catch (BatonException e) {
            fail(1, Message.of(String.valueOf(e.getMessage())));
        } catch (IOException e) {
            throw setback("The final state failed its check, and that cannot be recorded", e);
        }
        postpone(Duration.ofSeconds(1), Message.of("The final state failed its check, and is computed again"));
    }

    @Override
    public void fail(int status, Message message) {
        end(new Outcome.Failed(status >= 1 && status <= 255 ? status : 1, message));
        throw new BatonException(message.text());
    }

    @Override
    public void postpone(Duration delay, Message reason) {
        end(new Outcome.Postponed(delay, reason));
        throw new JobStopped(reason.text());
    }

    @Override
    public void close() {
        onClose.accept(this);
    }
}
