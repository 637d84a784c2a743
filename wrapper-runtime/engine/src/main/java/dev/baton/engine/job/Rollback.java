package dev.baton.engine.job;

import dev.baton.JobStopped;
import dev.baton.Message;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Log;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Undoes work that fails the app's check, a bounded number of times. */
final class Rollback {
    private static final int MAX_ROLLBACKS = 3;
    private static final String KIND = "rollbacks";

    private final Path restartsFile;
    private final Restorer restorer;
    private final JobOutcome outcome;
    private final Log log;
    private final AtomicInteger sinceGoodSave = new AtomicInteger();

    Rollback(Path directory, Restorer restorer, JobOutcome outcome, Log log) {
        restartsFile = directory.resolve(KIND);
        this.restorer = restorer;
        this.outcome = outcome;
        this.log = log;
    }

    /** Puts the state back to the last checkpoint. */
    void toLastCheckpoint() {
        int number = allowed(sinceGoodSave.incrementAndGet());
        log.line("the state failed its check");
        String occasion = "rollback " + number + " of " + MAX_ROLLBACKS;
        if (outcome.attempt("The state cannot be rolled back", () -> restorer.rollBack(occasion))) {
            return;
        }
        throw byRestart("The state failed its check with no checkpoint to go back to");
    }

    /** Puts the state back to the last checkpoint, for work that is done again in smaller pieces. That always ends. */
    void toMakeRoom(HitList.Fill fill) {
        if (!outcome.attempt("The state cannot be rolled back", () -> restorer.rollBack(fill.toString()))) {
            throw byRestart("Too many hits came at once, with no checkpoint to go back to");
        }
    }

    /** For a failed check that cannot be undone in this process: has the client start the job again. */
    JobStopped byRestart(String what) {
        outcome.perform(what + ", and that cannot be recorded", () -> {
            long number =
                    1 + Header.read(restartsFile, KIND).orElseGet(Header::new).whole("count");
            Durable.directory(Durable.directoryOf(restartsFile));
            Durable.replace(restartsFile, new Header().put("count", number).encode(KIND));
            allowed((int) number);
        });
        return outcome.postpone(Duration.ofSeconds(1), Message.of(what + ", and is computed again"));
    }

    /** New work is durable, so the count starts again. A check that only passes does not do that, or a full disk could keep a bad job going for ever. */
    void progressSaved() {
        sinceGoodSave.set(0);
    }

    private int allowed(int number) {
        if (number > MAX_ROLLBACKS) {
            throw outcome.fail(
                    1,
                    Message.of("the state failed its check after each of " + MAX_ROLLBACKS
                            + " rollbacks: the device miscomputes, or the check is wrong"));
        }
        return number;
    }
}
