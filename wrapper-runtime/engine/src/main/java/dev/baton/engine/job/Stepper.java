package dev.baton.engine.job;

import dev.baton.BatonException;
import dev.baton.Job;
import dev.baton.JobStopped;
import dev.baton.engine.client.Control;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.BooleanSupplier;

/** The two ways in, {@link Job#loop} and {@link Job#poll}: it takes an app from one safe point to the next. */
final class Stepper {
    private final JobState state;
    private final Position position;
    private final SafePoints safePoints;
    private final LazyDevice device;
    private final Fate fate;
    private final Control control;
    private final BooleanSupplier interrupted;
    private boolean inStep;
    private boolean polled;

    Stepper(Control control, JobState state, SafePoints safePoints, LazyDevice device, Fate fate) {
        this.control = control;
        this.state = state;
        this.safePoints = safePoints;
        this.device = device;
        this.fate = fate;
        position = state.position();
        interrupted = control::interrupted;
    }

    void loop(long count, Job.Step body) {
        if (count < 0) {
            throw new IllegalStateException("a loop cannot have " + count + " steps");
        } else if (position.hasLoop()) {
            throw new IllegalStateException("a job has one loop: let the step number choose the phase");
        } else if (!state.restored()) {
            state.madeFrom("step count", String.valueOf(count));
        }
        state.restore();
        if (position.step() > count) {
            throw new BatonException("the checkpoint is at step " + position.step() + " of a loop that now has " + count
                    + ": change the state's version");
        }
        position.loopOf(count);
        safePoints.begin();
        attend(false);
        do {
            runSteps(count, body);
            device.finish();
        } while (!safePoints.passesCheck());
        safePoints.freeze();
    }

    private void runSteps(long count, Job.Step body) {
        for (long next = position.step(); next < count; next = position.step()) {
            inStep = true;
            try {
                body.run(next);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } finally {
                inStep = false;
            }
            position.step(next + 1);
            if (fate.halted()) {
                throw new JobStopped("the job has stopped");
            } else if (stepped()) {
                attend(true);
            }
        }
        safePoints.worked();
    }

    private boolean stepped() {
        device.stepped(interrupted);
        return safePoints.wanted();
    }

    private void attend(boolean worked) {
        if (!safePoints.attend(worked)) {
            fate.stop();
            throw new JobStopped("the job was told to stop");
        }
    }

    boolean poll() {
        if (inStep) {
            // Half a step is no state to save. The loop stops by itself when the step returns.
            awaitResume();
            return true;
        } else if (fate.sealed() || fate.halted()) {
            return false;
        } else if (!polled && (state.restored() || !state.isEmpty())) {
            // This throws if the state was declared and never restored, which would otherwise never be saved.
            state.writer();
            polled = true;
            safePoints.begin();
        }
        if (stepped() && !safePoints.attend(true)) {
            fate.stop();
            return false;
        }
        return true;
    }

    void awaitResume() {
        if (control.suspended() && !safePoints.inCriticalSection()) {
            control.awaitResume();
        }
    }

    void checkpoint() throws IOException {
        if (inStep) {
            throw new IllegalStateException("the state cannot be saved in the middle of a step");
        } else if (fate.sealed() || fate.halted()) {
            throw new JobStopped("the job has stopped, so its state is not saved");
        }
        safePoints.worked();
        safePoints.saveNow();
    }

    /** Throws unless the work may be called finished. {@link #loop} has checked its own last state. */
    void conclude() {
        device.finish();
        if (!position.hasLoop() && !state.valid()) {
            throw safePoints.recomputeAfterRestart("The final state failed its check");
        }
    }
}
