package dev.baton.engine.job;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleSupplier;

/** How far the work has come. A checkpoint holds this beside the state. */
final class Position {
    private final AtomicLong step = new AtomicLong();
    private volatile long steps = -1;
    private volatile double reported;
    private final DoubleSupplier runningSeconds;

    /** What to add to this start's running time to get the time that the work so far has taken. */
    private double secondsOffset;

    Position(DoubleSupplier runningSeconds) {
        this.runningSeconds = runningSeconds;
        secondsOffset = -runningSeconds.getAsDouble();
    }

    /** Goes to where a checkpoint was. */
    void moveTo(long savedStep, double progress, Duration running) {
        step(savedStep);
        fraction(progress);
        secondsOffset = running.toMillis() / 1e3 - runningSeconds.getAsDouble();
    }

    /** How long the work so far has taken, which is what losing it would cost. */
    Duration running() {
        return Duration.ofMillis((long) (1e3 * (secondsOffset + runningSeconds.getAsDouble())));
    }

    /** The steps that are done. */
    long step() {
        return step.get();
    }

    /** A lazy write, because a fence in every step would show in the shortest ones. */
    void step(long done) {
        step.lazySet(done);
    }

    /** From now on the steps give the fraction done. */
    void loopOf(long count) {
        steps = count;
    }

    void fraction(double fraction) {
        if (!Double.isNaN(fraction)) {
            reported = Math.max(0, Math.min(1, fraction));
        }
    }

    double fraction() {
        return steps > 0 ? (double) step.get() / steps : reported;
    }
}
