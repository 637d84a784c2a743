package dev.baton.engine.job;

import dev.baton.BatonException;
import dev.baton.JobStopped;
import dev.baton.Message;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.Faults;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/** How this start of a job ends. Any thread may decide it, and catching what is thrown does not undo that. */
final class JobOutcome {
    private final LifeCycle life;
    private final Control control;
    private final Faults faults;
    private volatile int failureStatus = EngineJob.APP_FAILED;
    private final AtomicReference<Outcome> outcome = new AtomicReference<>();

    JobOutcome(LifeCycle life, Control control, Faults faults) {
        this.life = life;
        this.control = control;
        this.faults = faults;
    }

    /** Sets the exit status for an app that throws. */
    void failureStatus(int status) {
        failureStatus = status;
    }

    /**
     * Returns the outcome that stands. That is the first, except that work which meets trouble between
     * {@link Job#finish()} and closing is not finished.
     */
    Outcome end(Outcome ending) {
        return Objects.requireNonNull(outcome.updateAndGet(
                old -> old == null || (old instanceof Outcome.Finished && life.phase() != LifeCycle.Phase.CLOSED)
                        ? ending
                        : old));
    }

    /** Obeys the stop that has been requested. */
    Outcome stop() {
        return end(control.stopped());
    }

    /** The same, from inside a call of the app's. Returns what unwinds it. */
    JobStopped stopped() {
        String reason = halted() ? "the job has stopped" : "the job was told to stop";
        stop();
        return new JobStopped(reason);
    }

    /** Ends the job over what one of the app's threads threw. */
    Outcome threw(Throwable problem) {
        return halted() || problem instanceof JobStopped ? stop() : end(faults.of(problem, failureStatus));
    }

    /** Ends the job over an error in one of Baton's file calls. */
    Outcome fileError(String what, IOException cause) {
        return halted() ? stop() : end(faults.ofFile(what, cause, failureStatus));
    }

    /** The same inside a call of the app's. Returns what to throw for a failure, and throws {@link JobStopped} otherwise. */
    BatonException unwind(String what, IOException cause) {
        if (fileError(what, cause) instanceof Outcome.Failed) {
            return new BatonException(what + ": " + Text.cause(cause), cause);
        }
        throw new JobStopped(what);
    }

    /** Makes a file call on the app's behalf. An error ends the job, as in {@link #unwind}. */
    <T> T attempt(String trouble, Durable.Attempt<T> call) {
        // An interrupt is the app's own business, and would close any channel that the call uses.
        boolean interrupted = Thread.interrupted();
        try {
            return call.run();
        } catch (IOException e) {
            throw unwind(trouble, e);
        } catch (UncheckedIOException e) {
            throw unwind(trouble, Objects.requireNonNull(e.getCause()));
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** A file call with no result. */
    interface FileCall {
        void run() throws IOException;
    }

    void perform(String trouble, FileCall call) {
        attempt(trouble, () -> {
            call.run();
            return true;
        });
    }

    JobStopped postpone(Duration delay, Message reason) {
        end(new Outcome.Postponed(delay, reason));
        return new JobStopped(reason.text());
    }

    /** Fails the job as an exception from the app would. */
    BatonException fail(Message message) {
        return fail(failureStatus, message);
    }

    BatonException fail(int status, Message message) {
        end(new Outcome.Failed(status >= 1 && status <= 255 ? status : 1, message));
        return new BatonException(message.text());
    }

    /** The outcome of a job that is being closed. */
    Outcome settle() {
        return end(
                control.stopping()
                        ? control.stopped()
                        : new Outcome.Failed(failureStatus, "the job was closed without finish()"));
    }

    /** Whether the job has failed or was aborted, so that a client will not start it again. */
    boolean lostForGood() {
        Outcome current = outcome.get();
        return current instanceof Outcome.Failed
                || (current instanceof Outcome.Stopped stopped && stopped.cause() == Control.Stop.ABORT);
    }

    boolean undecided() {
        return outcome.get() == null;
    }

    boolean finished() {
        return outcome.get() instanceof Outcome.Finished;
    }

    /** Whether this start has ended in anything but success. */
    boolean halted() {
        Outcome current = outcome.get();
        return current != null && !(current instanceof Outcome.Finished);
    }
}
