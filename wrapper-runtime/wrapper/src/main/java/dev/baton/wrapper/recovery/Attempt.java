package dev.baton.wrapper.recovery;

import dev.baton.engine.io.Text;

/**
 * Tells whether one run of a task has made real progress. That its checkpoint file changed shows nothing: a program
 * may touch, rotate or rewrite the file just before it refuses it.
 */
final class Attempt {
    /** With no progress to go by, it takes this many checkpoints, spread over this long. */
    private static final int CHECKPOINTS = 3;

    private static final double SPREAD_SECONDS = 10;

    /** A run that lasts this long has got past its start. */
    static final double SETTLED_SECONDS = 600;

    private final boolean declaresCheckpoint;
    private final double savedFraction;
    private final double began;
    private double firstFraction = Double.NaN;
    private double fraction;
    private int checkpoints;
    private double firstCheckpoint;
    private double lastCheckpoint;

    /**
     * A run that begins now. All times are running seconds.
     *
     * @param savedFraction the progress that the task last reported before this run
     */
    Attempt(boolean declaresCheckpoint, double savedFraction, double now) {
        this.declaresCheckpoint = declaresCheckpoint;
        this.savedFraction = savedFraction;
        began = now;
    }

    void reported(double newFraction) {
        firstFraction = Double.isNaN(firstFraction) ? newFraction : firstFraction;
        fraction = newFraction;
    }

    void checkpointed(double now) {
        firstCheckpoint = checkpoints++ == 0 ? now : firstCheckpoint;
        lastCheckpoint = now;
    }

    boolean progressed(double now) {
        // A script may write 1 on its way out, whatever became of its program.
        boolean further = fraction > savedFraction && fraction < 1;
        if (!declaresCheckpoint) {
            return further || settled(now);
        }
        return checkpoints > 0
                && (further
                        || (checkpoints >= CHECKPOINTS && lastCheckpoint - firstCheckpoint >= SPREAD_SECONDS)
                        || now - firstCheckpoint >= SETTLED_SECONDS);
    }

    boolean hasCheckpointed() {
        return checkpoints > 0;
    }

    boolean settled(double now) {
        return now - began >= SETTLED_SECONDS;
    }

    /** What became of the saved work, for the log. A program may ignore its checkpoint and begin again by itself. */
    String account() {
        return firstFraction < savedFraction / 2
                ? "resuming the task as it is; it went back by itself from " + percent(savedFraction) + " to "
                        + percent(firstFraction)
                : "resuming the task as it is, no saved work lost";
    }

    static String percent(double fraction) {
        return Text.fixed(100 * fraction, 1) + "%";
    }
}
