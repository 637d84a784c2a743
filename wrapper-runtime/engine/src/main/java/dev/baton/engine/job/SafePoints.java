package dev.baton.engine.job;

import dev.baton.Job;
import dev.baton.JobStopped;
import dev.baton.Message;
import dev.baton.engine.checkpoint.CheckpointWriter;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.Session;
import dev.baton.engine.io.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** What happens where the state is consistent: saving, rolling back, waiting out a suspension, and stopping. */
final class SafePoints {
    private static final long SAVE_WHEN_SUSPENDED_MILLIS = 5000;
    private static final int MAX_ROLLBACKS = 3;

    private final Session session;
    private final Control control;
    private final JobState state;
    private final LazyDevice device;
    private final Fate fate;
    private final Object gate = new Object();
    private final AtomicInteger criticalSections = new AtomicInteger();
    private volatile boolean due;
    private volatile double lastSave;
    private volatile double minPeriod;
    private volatile boolean unsaved;
    private boolean savedOnce;
    private boolean frozen;
    private int pauses;
    private long pausedNanos;
    private final AtomicInteger rollbacks = new AtomicInteger();

    SafePoints(Session session, JobState state, LazyDevice device, Fate fate) {
        this.session = session;
        this.state = state;
        this.device = device;
        this.fate = fate;
        control = session.control();
        lastSave = session.accounts().running();
    }

    /** Runs on the session's thread, so that the hot loop reads a flag and never a clock. */
    synchronized void tick() {
        double period =
                Math.max(minPeriod, session.info().initData().checkpointPeriod().toMillis() / 1000.0);
        double since = session.accounts().running() - lastSave;
        if (state.restored() && since >= period / 2) {
            state.writer().reserve();
        }
        due = state.restored() && !state.writer().busy() && since >= period;
    }

    void minPeriod(Duration period) {
        minPeriod = period.toMillis() / 1000.0;
        tick();
    }

    boolean wanted() {
        return due || control.interrupted();
    }

    /** The loop is over. The app may now change the state in ways that a restart must not see. */
    void freeze() {
        frozen = true;
    }

    /** Saves the first state if a check may need to go back to it. */
    void begin() {
        if (!savedOnce && state.needsFirstSave()) {
            save();
        }
    }

    /** Does what is wanted, and returns false if the job must stop. */
    boolean attend(boolean worked) {
        if (worked) {
            unsaved = true;
        }
        if (inCriticalSection()) {
            return true;
        }
        if (control.suspended() && !control.stopping()) {
            device.finish();
            // CPU throttling suspends every second or so, which is no reason to save.
            if (!control.awaitResume(SAVE_WHEN_SUSPENDED_MILLIS) && unsaved) {
                save();
            }
            control.awaitResume();
        }
        if (control.stopping()) {
            synchronized (gate) {
                // Another thread may have opened one during the suspension.
                if (inCriticalSection()) {
                    return true;
                } else if (control.stop().orElseThrow() != Control.Stop.ABORT && state.restored()) {
                    saveAndWait();
                }
            }
            return false;
        } else if (due) {
            save();
        }
        return true;
    }

    private void saveAndWait() {
        session.stopDeadline().hold();
        try {
            state.writer().await();
            if (unsaved) {
                save();
            }
            state.writer().await();
        } finally {
            session.stopDeadline().release();
        }
    }

    void saveNow() throws IOException {
        if (frozen) {
            throw new IllegalStateException("the state cannot be saved after the loop has ended");
        }
        CheckpointWriter writer = state.writer();
        capture();
        saved();
        Optional<IOException> failure = writer.await();
        if (failure.isPresent()) {
            throw new IOException("the checkpoint could not be written", failure.get());
        }
    }

    private void save() {
        synchronized (gate) {
            if (!inCriticalSection() && !frozen && state.restored()) {
                capture();
            }
        }
        saved();
    }

    private synchronized void saved() {
        lastSave = session.accounts().running();
        due = false;
    }

    /** Logs what saving has cost this start. */
    void report() {
        if (pauses > 0) {
            session.log()
                    .line("checkpoints taken: " + pauses + ", with a mean pause of "
                            + Text.fixed(pausedNanos / 1e6 / pauses, 2) + " ms");
        }
    }

    private void capture() {
        device.finish();
        long began = System.nanoTime();
        if (!passesCheck()) {
            return;
        }
        double cpu = session.accounts().cpu();
        boolean progressed = unsaved;
        savedOnce = true;
        unsaved = false;
        state.writer().save(state.label(), failure -> {
            if (failure.isPresent()) {
                unsaved = true;
                session.log()
                        .line("the checkpoint could not be written, so the one before it stays: "
                                + Text.cause(failure.get()));
                return;
            }
            session.accounts().checkpointed(cpu);
            if (progressed) {
                // Only a durable save counts. With a full disk, a check that passes now and then would never end the
                // job.
                rollbacks.set(0);
                session.faults().progressed();
            }
        });
        pauses++;
        pausedNanos += System.nanoTime() - began;
    }

    /** Runs the app's check, and rolls back if it fails. */
    boolean passesCheck() {
        if (state.valid()) {
            return true;
        }
        state.writer().await();
        requireAllowed(rollbacks.incrementAndGet());
        try {
            session.log().line("the state failed its check");
            if (!state.load("rollback " + rollbacks + " of " + MAX_ROLLBACKS)) {
                throw recomputeAfterRestart("The state failed its check with no checkpoint to go back to");
            }
        } catch (IOException e) {
            throw fate.setback("The state cannot be rolled back", e);
        }
        unsaved = false;
        return false;
    }

    /** For a failed check that cannot be undone in this process. The restarts have the same bound as rollbacks. */
    JobStopped recomputeAfterRestart(String what) {
        try {
            requireAllowed(state.countRestart());
        } catch (IOException e) {
            return fate.setback(what + ", and that cannot be recorded", e);
        }
        return fate.postpone(Duration.ofSeconds(1), Message.of(what + ", and is computed again"));
    }

    /** Fails the job unless the rollback with this number, counted from 1, may still be made. */
    private void requireAllowed(int rollback) {
        if (rollback > MAX_ROLLBACKS) {
            throw fate.fail(
                    1,
                    Message.of("the state failed its check after each of " + MAX_ROLLBACKS
                            + " rollbacks: the device miscomputes, or the check is wrong"));
        }
    }

    boolean inCriticalSection() {
        return criticalSections.get() > 0;
    }

    /** Notes that the state has moved on since it was saved. */
    void worked() {
        unsaved = true;
    }

    Job.CriticalSection critical() {
        synchronized (gate) {
            criticalSections.incrementAndGet();
        }
        session.stopDeadline().hold();
        AtomicBoolean open = new AtomicBoolean(true);
        return () -> {
            if (open.getAndSet(false)) {
                session.stopDeadline().release();
                criticalSections.decrementAndGet();
            }
        };
    }
}
