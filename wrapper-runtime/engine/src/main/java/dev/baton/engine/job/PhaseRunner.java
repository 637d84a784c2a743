package dev.baton.engine.job;

import dev.baton.Phase;
import dev.baton.engine.client.Control;
import dev.baton.engine.io.Clock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the phases of a loop from the job's position to the end. A rollback can move that position back at any safe point,
 * even into an earlier phase, so it is read again after each.
 */
final class PhaseRunner {
    /** A quit waits this long for the next step at which the app allows a save. The job is cut off after 30 s. */
    private static final long RUN_ON_NANOS = 15_000_000_000L;

    private final LoopPlan plan;
    private final Position position;
    private final SafePoints safePoints;
    private final Checkpointer checkpointer;
    private final Harvest harvest;
    private final LazyDevice device;
    private final JobOutcome outcome;
    private final Control control;
    private final Clock clock;
    private final BooleanSupplier interrupted;

    /** By phase. Steps that find no hits need none. */
    private final List<@Nullable Batches> batches = new ArrayList<>();

    /** When a quit was first seen between two places for a save, and at which step. */
    private OptionalLong quitAt = OptionalLong.empty();

    private long quitStep;

    PhaseRunner(
            LoopPlan plan,
            Position position,
            SafePoints safePoints,
            Checkpointer checkpointer,
            Harvest harvest,
            LazyDevice device,
            JobOutcome outcome,
            Control control,
            Clock clock) {
        this.plan = plan;
        this.position = position;
        this.safePoints = safePoints;
        this.checkpointer = checkpointer;
        this.harvest = harvest;
        this.device = device;
        this.outcome = outcome;
        this.control = control;
        this.clock = clock;
        interrupted = control::interrupted;
        for (Phase phase : plan.phases()) {
            boolean batched = phase.kind() == Phase.Kind.RANGE || harvest.any();
            batches.add(batched ? new Batches(phase, harvest, device, clock) : null);
        }
    }

    static boolean call(Phase phase, long from, long count) {
        try {
            return phase.work().run(from, count);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void run() {
        if (position.phase() < plan.phases().size()) {
            position.enter(plan);
        }
        attend();
        boolean checkable = true;
        do {
            while (position.phase() < plan.phases().size()) {
                position.enter(plan);
                checkable = runPhase(position.phase());
            }
            device.finish();
        } while (checkable && !checkpointer.passesCheck());
    }

    /** Runs to the phase's end, or to a rollback. Returns whether the app allows a check where it has ended. */
    private boolean runPhase(int index) {
        Phase phase = plan.phases().get(index);
        Batches cutter = batches.get(index);
        boolean range = phase.kind() == Phase.Kind.RANGE;
        long lastPlace = phase.last() - phase.first();
        long done = position.done();
        // Where steps follow the last place for a check, that place must not be passed over.
        long lastCheck = lastPlace + 1 - (lastPlace + 1) % phase.savePeriod();
        boolean converged = false;
        for (boolean ended = !range && done > lastPlace; !ended; ) {
            long count = cutter == null ? 1 : cutter.nextSlice(done);
            converged |= call(phase, phase.first() + done, count);
            done += count;
            ended = done - 1 == lastPlace || (converged && done % phase.savePeriod() == 0);
            if (outcome.halted()) {
                throw outcome.stopped();
            } else if (cutter != null && overflowed(phase, cutter.queued(count))) {
                return true;
            }
            device.stepped(interrupted);
            if (!ended) {
                position.done(done);
                if (done == lastCheck || (cutter != null && cutter.atCrowdedWork(done))) {
                    safePoints.saveSoon();
                }
                if (safePoints.wanted() && !attendWithin(phase, cutter, done)) {
                    return true;
                }
            }
        }
        return endPhase(phase, cutter, done);
    }

    private boolean endPhase(Phase phase, @Nullable Batches cutter, long done) {
        if (cutter != null && overflowed(phase, cutter.flush())) {
            return true;
        }
        long rollbacks = checkpointer.rollbacks();
        boolean savable = done % phase.savePeriod() == 0;
        // A plain loop's last checkpoint is at its last step. Any other is at the start of the next phase.
        if (plan.plain()) {
            position.done(done);
        } else {
            position.endPhase(plan);
        }
        if (savable && safePoints.wanted()) {
            checkpointer.worked();
            attend();
        }
        if (plan.plain() && rollbacks == checkpointer.rollbacks()) {
            position.endPhase(plan);
        }
        return savable;
    }

    /** Returns false if the position has moved back. */
    private boolean attendWithin(Phase phase, @Nullable Batches cutter, long done) {
        if (done % phase.savePeriod() != 0) {
            if (!safePoints.attendUnsaved() && !canReachSave(phase, done)) {
                throw outcome.stopped();
            }
            return true;
        } else if (cutter != null && overflowed(phase, cutter.flush())) {
            return false;
        }
        long rollbacks = checkpointer.rollbacks();
        checkpointer.worked();
        attend();
        return rollbacks == checkpointer.rollbacks();
    }

    /** Whether, at the pace since the quit came, the next step that allows a save is near enough. */
    private boolean canReachSave(Phase phase, long done) {
        if (control.stop().orElseThrow() == Control.Stop.ABORT) {
            return false;
        } else if (quitAt.isEmpty() || done <= quitStep) {
            quitAt = OptionalLong.of(clock.nanos());
            quitStep = done;
            return true;
        }
        double spent = (double) (clock.nanos() - quitAt.getAsLong());
        long left = phase.savePeriod() - done % phase.savePeriod();
        // The first moments only fill the device's queue, or wait for it, and say little.
        return spent < RUN_ON_NANOS / 30.0 || spent + spent * left / (done - quitStep) < RUN_ON_NANOS;
    }

    /** If there was an overflow, goes back to do that work again in smaller pieces. */
    private boolean overflowed(Phase phase, Optional<Batches.Overflow> found) {
        if (found.isEmpty()) {
            return false;
        }
        Batches.Overflow overflow = found.get();
        if (overflow.count() <= phase.multiple()) {
            String first = Long.toUnsignedString(phase.first() + overflow.from());
            throw harvest.tooMany(
                    overflow.fill(),
                    phase.kind() == Phase.Kind.RANGE
                            ? "in the smallest slice, of " + overflow.count() + " from " + first
                            : "in step " + first);
        }
        checkpointer.makeRoom(overflow.fill());
        return true;
    }

    private void attend() {
        if (!safePoints.attend()) {
            throw outcome.stopped();
        }
    }
}
