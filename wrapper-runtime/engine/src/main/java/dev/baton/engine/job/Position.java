package dev.baton.engine.job;

import java.util.concurrent.atomic.AtomicLong;

/** How far the work has come. A checkpoint holds this beside the state. */
final class Position {
    private final AtomicLong step = new AtomicLong();
    private volatile long steps = -1;
    private volatile double reported;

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

    boolean hasLoop() {
        return steps >= 0;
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
