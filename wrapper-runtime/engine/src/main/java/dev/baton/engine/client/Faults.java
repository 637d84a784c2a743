package dev.baton.engine.client;

import dev.baton.Message;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.rules.FaultRule;
import dev.baton.rules.FaultRule.Blame;
import dev.baton.rules.FaultRule.Setbacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns each fault into the job's outcome by the {@link FaultRule}, and keeps the count of postponements that the rule needs. */
public final class Faults {
    private static final String KIND = "setbacks";

    private final Path file;
    private final Log log;
    private final Clock clock;

    /** The record before this start added to it, so that a start counts once however many of its threads meet trouble. */
    private @Nullable Header earlier;

    public Faults(Slot slot, Log log, Clock clock) {
        file = slot.state(KIND);
        this.log = log;
        this.clock = clock;
    }

    /** The outcome for a fault whose blame is known. The volunteer sees the reason. */
    public synchronized Outcome judge(Blame blame, String reason) {
        if (blame == Blame.WORKUNIT) {
            return new Outcome.Failed(Outcome.CHILD_FAILED, reason);
        }
        Setbacks before = Setbacks.NONE;
        try {
            before = setbacks();
            Header after = new Header()
                    .put("count", before.count() + 1)
                    .put("doubtful", before.doubtful() + (blame == Blame.EITHER ? 1 : 0))
                    .put("first", clock.epochMillis() - before.since().toMillis());
            Durable.directory(Durable.directoryOf(file));
            Durable.replace(file, after.encode(KIND));
        } catch (IOException e) {
            // The client's own limit of 100 postponements still applies.
            log.warning("this postponement is not counted: " + Text.cause(e));
        }
        if (FaultRule.decide(blame, before) instanceof FaultRule.Postpone postpone) {
            return new Outcome.Postponed(postpone.delay(), Message.notice(reason));
        }
        return new Outcome.Failed(
                Outcome.CHILD_FAILED,
                Message.notice("Gave up after " + before.count() + " tries without progress: " + reason));
    }

    /** The outcome for an error in one of Baton's own file calls: a wrong path fails the job, and all else postpones it. */
    public Outcome ofFile(String what, IOException problem, int failureStatus) {
        String reason = what + ": " + Text.cause(problem);
        return Causes.ofFile(problem) == Blame.WORKUNIT
                ? new Outcome.Failed(failureStatus, reason)
                : judge(Blame.COMPUTER, reason);
    }

    /** The outcome for any other exception: it fails the job, unless a shortage or an I/O error is behind it. */
    public Outcome of(Throwable problem, int failureStatus) {
        Optional<String> cause = Causes.ofTheComputer(problem);
        return cause.isPresent()
                ? judge(Blame.COMPUTER, "The computer cannot run the task just now: " + cause.get())
                : Outcome.Failed.of(failureStatus, problem);
    }

    /** The same for what Baton's own code has thrown, where a class that cannot be loaded is no fault of the workunit's. */
    public Outcome ofRuntime(Throwable problem, int failureStatus) {
        // A class whose initializer once ran short of threads or memory stays unusable.
        return problem instanceof LinkageError
                ? judge(Blame.COMPUTER, "Baton's runtime cannot be loaded: " + problem)
                : of(problem, failureStatus);
    }

    /** The postponements between the job's last progress and this start. */
    public synchronized Setbacks setbacks() throws IOException {
        if (earlier == null) {
            earlier = Header.read(file, KIND).orElseGet(Header::new);
        }
        long millis = earlier.has("first") ? clock.epochMillis() - earlier.whole("first") : 0;
        return new Setbacks(
                (int) earlier.whole("count"), (int) earlier.whole("doubtful"), Duration.ofMillis(Math.max(0, millis)));
    }

    /** Starts the count again, because new work has been saved. */
    public synchronized void progressed() {
        earlier = new Header();
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            log.warning("earlier postponements still count: " + Text.cause(e));
        }
    }
}
