package dev.baton.engine.job;

import dev.baton.engine.client.Control;
import dev.baton.engine.client.StopDeadline;
import java.io.IOException;
import java.util.Optional;

/** What happens where the state is consistent: saving when that is due, waiting out a suspension, and stopping. */
final class SafePoints {
    /** CPU throttling suspends a job every second or so, which is no reason to save. */
    private static final long SAVE_WHEN_SUSPENDED_MILLIS = Long.getLong("baton.suspension.millis", 5000);

    private final LifeCycle life;
    private final Control control;
    private final StopDeadline deadline;
    private final SaveSchedule schedule;
    private final CriticalSections critical;
    private final Checkpointer checkpointer;
    private final LazyDevice device;

    SafePoints(
            LifeCycle life,
            Control control,
            StopDeadline deadline,
            SaveSchedule schedule,
            CriticalSections critical,
            Checkpointer checkpointer,
            LazyDevice device) {
        this.life = life;
        this.control = control;
        this.deadline = deadline;
        this.schedule = schedule;
        this.critical = critical;
        this.checkpointer = checkpointer;
        this.device = device;
    }

    /** Whether {@link #attend} has anything to do. */
    boolean wanted() {
        return schedule.due() || control.interrupted();
    }

    /** Does what is wanted, and returns false if the job must stop. */
    boolean attend() {
        if (critical.anyOpen()) {
            return true;
        }
        if (control.suspended() && !control.stopping()) {
            device.finish();
            if (!control.awaitResume(SAVE_WHEN_SUSPENDED_MILLIS) && checkpointer.hasUnsavedWork()) {
                critical.runOutside(this::save);
            }
            control.awaitResume();
        }
        if (control.stopping()) {
            // Another thread may have opened a critical section during the suspension.
            return !critical.runOutside(this::saveBeforeStopping);
        } else if (schedule.due()) {
            critical.runOutside(this::save);
        }
        return true;
    }

    /** As {@link #attend}, where the state cannot be saved. */
    boolean attendUnsaved() {
        if (control.suspended() && !critical.anyOpen()) {
            device.finish();
            control.awaitResume();
        }
        return !control.stopping() || critical.anyOpen();
    }

    /** Makes the next safe point save. */
    void saveSoon() {
        schedule.saveAtOnce();
    }

    /** Waits out a suspension, and saves nothing. */
    void awaitResume() {
        if (control.suspended() && !critical.anyOpen()) {
            control.awaitResume();
        }
    }

    /** Saves at the app's wish, even in a critical section, and waits for the write. */
    void saveNow() throws IOException {
        checkpointer.worked();
        save();
        Optional<IOException> failure = checkpointer.await();
        if (failure.isPresent()) {
            throw new IOException("the checkpoint could not be written", failure.get());
        }
    }

    private void saveBeforeStopping() {
        if (control.stop().orElseThrow() == Control.Stop.ABORT) {
            return;
        }
        deadline.hold();
        try {
            // If the write in progress fails, its work is unsaved again.
            checkpointer.await();
            if (checkpointer.hasUnsavedWork()) {
                save();
            }
            checkpointer.await();
        } finally {
            deadline.release();
        }
    }

    private void save() {
        if (life.savesState()) {
            checkpointer.take();
        }
        schedule.restart();
    }
}
