package dev.baton.engine.device;

import dev.baton.BatonException;
import dev.baton.JobStopped;
import dev.baton.Message;
import dev.baton.engine.client.Faults;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.rules.FaultRule.Blame;
import dev.baton.shims.gpu.GpuException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Judges whose fault a device's error is, and ends the job accordingly. */
final class DeviceFaults {
    private static final String RESETS = "display-resets";

    /** Windows ends a kernel after 2 s, and other systems later. */
    private static final double WATCHDOG_SECONDS = 1.5;

    private static final String SHORTEN = "The project must split the work into launches of well under a second."
            + " Until then, this app needs a GPU that drives no display.";

    private final Faults faults;
    private final Path resets;
    private final Log log;
    private final Consumer<Outcome> end;
    private volatile @Nullable JobStopped stop;

    DeviceFaults(Faults faults, Slot slot, Log log, Consumer<Outcome> end) {
        this.faults = faults;
        resets = slot.state(RESETS);
        this.log = log;
        this.end = end;
    }

    /**
     * Returns the exception for a mistake in the program, and unwinds the job for any other error.
     *
     * @param neededBytes the size of all the job's arrays
     * @param stalledSeconds how long a GPU had been seen at one batch of work before the error
     */
    BatonException judge(GpuException error, long neededBytes, double stalledSeconds) {
        String message = String.valueOf(error.getMessage());
        boolean stalled = stalledSeconds >= WATCHDOG_SECONDS;
        return switch (error.kind()) {
            case PROGRAM, UNSUPPORTED -> new BatonException(message, error);
            case OUT_OF_MEMORY ->
                throw halt(
                        Blame.COMPUTER,
                        "Not enough free GPU memory"
                                + (neededBytes > 0 ? ": this task needs " + Text.size(neededBytes) : "") + " ("
                                + message + ")");
            case TIMED_OUT -> throw reset(true, message);
            case DEVICE_LOST ->
                throw stalled ? reset(false, message) : halt(Blame.COMPUTER, "The GPU was lost: " + message);
            case RUN_TIME, OUT_OF_RESOURCES ->
                throw stalled
                        ? reset(false, message)
                        : halt(Blame.EITHER, "The GPU was reset, or a kernel faulted: " + message);
        };
    }

    /**
     * Each reset blanks the volunteer's screen, so the second fails the job. OpenCL does not say who caused one, so
     * there it counts only if no work was saved since the first.
     */
    private JobStopped reset(boolean certain, String message) {
        boolean second = false;
        try {
            second = Header.read(resets, RESETS).isPresent()
                    && (certain || faults.setbacks().count() > 0);
            Durable.directory(Durable.directoryOf(resets));
            Durable.replace(resets, new Header().encode(RESETS));
        } catch (IOException e) {
            log.warning("this reset of the display is not counted: " + Text.cause(e));
        }
        String reason =
                "A kernel " + (certain ? "ran" : "seems to have run") + " for longer than the display's watchdog"
                        + " allows" + (second ? ", for the second time" : "") + " (" + message + ")";
        return second
                ? halt(new Outcome.Failed(Outcome.CHILD_FAILED, Message.notice(reason + ". " + SHORTEN)), reason)
                : halt(Blame.EITHER, reason);
    }

    /** Postpones the job, unless its tries are used up, and returns what unwinds it. */
    JobStopped halt(Blame blame, String reason) {
        return halt(faults.judge(blame, reason), reason);
    }

    private JobStopped halt(Outcome outcome, String reason) {
        end.accept(outcome);
        JobStopped stopped = new JobStopped(reason);
        stop = stopped;
        return stopped;
    }

    /** Fails the job with a notice for the volunteer. */
    BatonException fail(String reason) {
        end.accept(new Outcome.Failed(Outcome.CHILD_FAILED, Message.notice(reason)));
        return new BatonException(reason);
    }

    boolean halted() {
        return stop != null;
    }

    /** Once the device has ended the job, every later use of it unwinds too. */
    void throwIfHalted() {
        JobStopped stopped = stop;
        if (stopped != null) {
            throw stopped;
        }
    }
}
