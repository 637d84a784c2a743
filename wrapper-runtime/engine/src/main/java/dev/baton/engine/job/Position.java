package dev.baton.engine.job;

import dev.baton.Phase;
import dev.baton.engine.checkpoint.Checkpoint;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** How far the work has come. A checkpoint holds this beside the state. */
final class Position {
    /** A phase's part of the progress bar, and its number of steps. */
    private record Span(double from, double width, double steps, boolean listens) {}

    private final AtomicLong done = new AtomicLong();
    private final DoubleSupplier runningSeconds;
    private String phases = "";
    private int phase;
    private volatile @Nullable Span span;

    /** What the app last said: of the whole job, or in a loop, of the phase. */
    private volatile double reported;

    /** The progress of the checkpoint that the work went on from. */
    private volatile double saved;

    /** What to add to this start's running time to get the time that the work so far has taken. */
    private double secondsOffset;

    Position(DoubleSupplier runningSeconds) {
        this.runningSeconds = runningSeconds;
        secondsOffset = -runningSeconds.getAsDouble();
    }

    /** Goes to where a checkpoint was. */
    void moveTo(Checkpoint.Place place, double progress, Duration running) {
        span = null;
        phases = place.phases();
        phase = place.phase();
        done(place.done());
        fraction(progress);
        saved = reported;
        secondsOffset = running.toMillis() / 1e3 - runningSeconds.getAsDouble();
    }

    Checkpoint.Place place() {
        return new Checkpoint.Place(phases, phase, done());
    }

    /** How long the work so far has taken, which is what losing it would cost. */
    Duration running() {
        return Duration.ofMillis((long) (1e3 * (secondsOffset + runningSeconds.getAsDouble())));
    }

    /** The number of phases that are done. */
    int phase() {
        return phase;
    }

    /** The steps, or the numbers of a range, that are done in this phase. It is unsigned. */
    long done() {
        return done.get();
    }

    /** A lazy write, because a fence in every step would show in the shortest ones. */
    void done(long count) {
        done.lazySet(count);
    }

    /** From now on the steps of this loop's current phase give the fraction done. */
    void enter(LoopPlan plan) {
        phases = plan.description();
        Phase current = plan.phases().get(phase);
        double from = plan.shareBefore(phase);
        double steps = current.kind() == Phase.Kind.RANGE
                ? unsigned(current.last() - current.first()) + 1
                : (double) (current.last() + 1);
        reported = 0;
        span = new Span(from, plan.shareBefore(phase + 1) - from, steps, current.kind() == Phase.Kind.UNTIL);
    }

    void endPhase(LoopPlan plan) {
        span = new Span(plan.shareBefore(++phase), 0, 0, false);
        done(0);
    }

    void fraction(double fraction) {
        if (!Double.isNaN(fraction)) {
            reported = Math.max(0, Math.min(1, fraction));
        }
    }

    double fraction() {
        Span now = span;
        if (now == null) {
            return reported;
        }
        double part = now.steps() > 0 ? Math.min(1, unsigned(done()) / now.steps()) : 0;
        return now.listens()
                ? Math.max(saved, now.from() + now.width() * Math.max(part, reported))
                : now.from() + now.width() * part;
    }

    private static double unsigned(long value) {
        return value >= 0 ? (double) value : value + 0x1p64;
    }
}
