package dev.baton.engine.job;

import dev.baton.BatonException;
import dev.baton.JobStopped;
import dev.baton.Phase;
import dev.baton.engine.checkpoint.Checkpoint;
import dev.baton.engine.client.Control;
import dev.baton.engine.io.Clock;
import java.io.IOException;
import java.util.function.BooleanSupplier;

/** {@link Job#loop}, {@link Job#setUp}, {@link Job#poll} and {@link Job#checkpoint}: takes an app from one safe point to the next. */
@SuppressWarnings("try") // A turn is only held.
final class WorkLoop {
    private final LifeCycle life;
    private final JobState state;
    private final Position position;
    private final SafePoints safePoints;
    private final Checkpointer checkpointer;
    private final Harvest harvest;
    private final LazyDevice device;
    private final JobOutcome outcome;
    private final Control control;
    private final Clock clock;
    private final BooleanSupplier interrupted;

    WorkLoop(
            LifeCycle life,
            JobState state,
            Position position,
            SafePoints safePoints,
            Checkpointer checkpointer,
            Harvest harvest,
            LazyDevice device,
            JobOutcome outcome,
            Control control,
            Clock clock) {
        this.life = life;
        this.state = state;
        this.position = position;
        this.safePoints = safePoints;
        this.checkpointer = checkpointer;
        this.harvest = harvest;
        this.device = device;
        this.outcome = outcome;
        this.control = control;
        this.clock = clock;
        interrupted = control::interrupted;
    }

    void loop(LoopPlan plan) {
        try (LifeCycle.Turn turn = life.takeTurn("loop()")) {
            begin(plan);
            try {
                new PhaseRunner(plan, position, safePoints, checkpointer, harvest, device, outcome, control, clock)
                        .run();
            } finally {
                life.loopEnded();
            }
        }
    }

    private void begin(LoopPlan plan) {
        long steps = plan.phases().get(0).last() + 1;
        if (life.phase() == LifeCycle.Phase.DECLARING) {
            state.madeFrom(
                    plan.plain() ? "step count" : "loop", plan.plain() ? String.valueOf(steps) : plan.description());
            state.restore();
        } else if (life.phase() == LifeCycle.Phase.POLLING) {
            harvest.flush();
        } else {
            throw new IllegalStateException("a job has one loop: give it several phases");
        }
        Checkpoint.Place saved = position.place();
        if (!saved.phases().equals(plan.description()) && (saved.phase() > 0 || saved.done() != 0)) {
            throw new BatonException("the checkpoint is from the middle of another loop: change the state's version");
        } else if (plan.plain() && saved.done() > steps) {
            throw new BatonException("the checkpoint is at step " + saved.done() + " of a loop that now has " + steps
                    + ": change the state's version");
        }
        life.loopBegan();
    }

    void setUp(Phase steps) {
        if (life.phase() != LifeCycle.Phase.DECLARING && life.phase() != LifeCycle.Phase.POLLING) {
            throw new IllegalStateException("setUp() comes before the loop");
        }
        for (long step = 0; step <= steps.last(); step++) {
            if (outcome.halted() || (control.interrupted() && !safePoints.attendUnsaved())) {
                throw outcome.stopped();
            }
            PhaseRunner.call(steps, step, 1);
            device.stepped(interrupted);
        }
    }

    boolean poll() {
        LifeCycle.Phase phase = life.phase();
        if (phase == LifeCycle.Phase.LOOPING) {
            // Half a step is no state to save. The loop stops by itself when the step returns.
            safePoints.awaitResume();
            return true;
        } else if (phase == LifeCycle.Phase.CLOSED || outcome.halted()) {
            return false;
        } else if (phase == LifeCycle.Phase.DECLARING && !state.isEmpty()) {
            throw notRestored();
        } else if (harvest.any()) {
            try (LifeCycle.Turn turn = life.takeTurn("poll()")) {
                harvest.poll();
            }
        }
        device.stepped(interrupted);
        return !safePoints.wanted() || attendInPoll();
    }

    private boolean attendInPoll() {
        try (LifeCycle.Turn turn = life.takeTurn("poll()")) {
            harvest.flush();
            checkpointer.worked();
            boolean goesOn = safePoints.attend();
            if (!goesOn) {
                outcome.stop();
            }
            return goesOn;
        }
    }

    void checkpoint() throws IOException {
        LifeCycle.Phase phase = life.phase();
        if (phase == LifeCycle.Phase.LOOPING) {
            throw new IllegalStateException("the state cannot be saved in the middle of a step");
        } else if (phase == LifeCycle.Phase.CLOSED || outcome.halted()) {
            throw new JobStopped("the job has stopped, so its state is not saved");
        } else if (phase == LifeCycle.Phase.AFTER_LOOP) {
            throw new IllegalStateException("the state cannot be saved after the loop has ended");
        } else if (phase == LifeCycle.Phase.DECLARING) {
            throw notRestored();
        }
        try (LifeCycle.Turn turn = life.takeTurn("checkpoint()")) {
            harvest.flush();
            safePoints.saveNow();
        }
    }

    private static IllegalStateException notRestored() {
        return new IllegalStateException("call state().restore() after declaring the state, before polling or saving");
    }
}
