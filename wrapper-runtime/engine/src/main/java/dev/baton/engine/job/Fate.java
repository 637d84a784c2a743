package dev.baton.engine.job;

import dev.baton.BatonException;
import dev.baton.JobStopped;
import dev.baton.Message;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Session;
import dev.baton.engine.io.Text;
import dev.baton.rules.FaultRule.Blame;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/** How this start of a job ends. Any thread may decide it, and catching what is thrown does not undo that. */
final class Fate {
    private final Session session;
    private final AtomicReference<Outcome> outcome = new AtomicReference<>();
    private volatile boolean sealed;

    Fate(Session session) {
        this.session = session;
    }

    /**
     * Returns the outcome that stands. That is the first, except that work which meets trouble after it was called
     * finished, and before it was sealed, is not finished.
     */
    Outcome end(Outcome ending) {
        return Objects.requireNonNull(outcome.updateAndGet(
                old -> old == null || (old instanceof Outcome.Finished && !sealed) ? ending : old));
    }

    /** Obeys the stop that has been requested. */
    void stop() {
        end(session.control().stopped());
    }

    /** Postpones the job over a file. A full disk is the usual cause, and the work so far is still good. */
    JobStopped setback(String what, IOException cause) {
        end(session.faults().judge(Blame.COMPUTER, what + ": " + Text.cause(cause)));
        return new JobStopped(what);
    }

    JobStopped postpone(Duration delay, Message reason) {
        end(new Outcome.Postponed(delay, reason));
        return new JobStopped(reason.text());
    }

    BatonException fail(int status, Message message) {
        end(new Outcome.Failed(status >= 1 && status <= 255 ? status : 1, message));
        return new BatonException(message.text());
    }

    /** The results are complete, or never will be. */
    void seal() {
        sealed = true;
    }

    boolean sealed() {
        return sealed;
    }

    boolean open() {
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
