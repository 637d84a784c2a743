package dev.baton.engine.job;

import dev.baton.BatonException;
import dev.baton.Job;
import dev.baton.JobStopped;
import dev.baton.engine.client.Control;
import dev.baton.engine.job.LifeCycle.Phase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.BooleanSupplier;

/** {@link Job#loop}, {@link Job#poll} and {@link Job#checkpoint}: takes an app from one safe point to the next. */
@SuppressWarnings("try") // A turn is only held.
final class WorkLoop {
    private final LifeCycle life;
    private final JobState state;
    private final Position position;
    private final SafePoints safePoints;
    private final Checkpointer checkpointer;
    private final LazyDevice device;
    private final JobOutcome outcome;
    private final BooleanSupplier interrupted;

    WorkLoop(
            LifeCycle life,
            JobState state,
            Position position,
            SafePoints safePoints,
            Checkpointer checkpointer,
            LazyDevice device,
            JobOutcome outcome,
            Control control) {
        this.life = life;
        this.state = state;
        this.position = position;
        this.safePoints = safePoints;
        this.checkpointer = checkpointer;
        this.device = device;
        this.outcome = outcome;
        interrupted = control::interrupted;
    }

    void loop(long count, Job.Step body) {
        try (LifeCycle.Turn turn = life.takeTurn("loop()")) {
            begin(count);
            try {
                attend();
                do {
                    runSteps(count, body);
                    device.finish();
                } while (!checkpointer.passesCheck());
            } finally {
                life.loopEnded();
            }
        }
    }

    private void begin(long count) {
        if (count < 0) {
            throw new IllegalStateException("a loop cannot have " + count + " steps");
        } else if (life.phase() == Phase.DECLARING) {
            state.madeFrom("step count", String.valueOf(count));
            state.restore();
        } else if (life.phase() != Phase.POLLING) {
            throw new IllegalStateException("a job has one loop: let the step number choose the phase");
        }
        if (position.step() > count) {
            throw new BatonException("the checkpoint is at step " + position.step() + " of a loop that now has " + count
                    + ": change the state's version");
        }
        position.loopOf(count);
        life.loopBegan();
    }

    private void runSteps(long count, Job.Step body) {
        for (long next = position.step(); next < count; next = position.step()) {
            try {
                body.run(next);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            position.step(next + 1);
            if (outcome.halted()) {
                throw new JobStopped("the job has stopped");
            }
            device.stepped(interrupted);
            if (safePoints.wanted()) {
                checkpointer.worked();
                attend();
            }
        }
    }

    private void attend() {
        if (!safePoints.attend()) {
            outcome.stop();
            throw new JobStopped("the job was told to stop");
        }
    }

    boolean poll() {
        Phase phase = life.phase();
        if (phase == Phase.LOOPING) {
            // Half a step is no state to save. The loop stops by itself when the step returns.
            safePoints.awaitResume();
            return true;
        } else if (phase == Phase.CLOSED || outcome.halted()) {
            return false;
        } else if (phase == Phase.DECLARING && !state.isEmpty()) {
            throw notRestored();
        }
        device.stepped(interrupted);
        return !safePoints.wanted() || attendInPoll();
    }

    private boolean attendInPoll() {
        try (LifeCycle.Turn turn = life.takeTurn("poll()")) {
            checkpointer.worked();
            boolean goesOn = safePoints.attend();
            if (!goesOn) {
                outcome.stop();
            }
            return goesOn;
        }
    }

    void checkpoint() throws IOException {
        Phase phase = life.phase();
        if (phase == Phase.LOOPING) {
            throw new IllegalStateException("the state cannot be saved in the middle of a step");
        } else if (phase == Phase.CLOSED || outcome.halted()) {
            throw new JobStopped("the job has stopped, so its state is not saved");
        } else if (phase == Phase.AFTER_LOOP) {
            throw new IllegalStateException("the state cannot be saved after the loop has ended");
        } else if (phase == Phase.DECLARING) {
            throw notRestored();
        }
        try (LifeCycle.Turn turn = life.takeTurn("checkpoint()")) {
            safePoints.saveNow();
        }
    }

    private static IllegalStateException notRestored() {
        return new IllegalStateException("call state().restore() after declaring the state, before polling or saving");
    }
}
