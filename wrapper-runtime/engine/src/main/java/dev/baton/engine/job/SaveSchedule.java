package dev.baton.engine.job;

import java.time.Duration;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/** Says when a checkpoint is due. The client's thread keeps it up to date, so that a hot loop reads a flag and never a clock. */
final class SaveSchedule {
    private static final double AT_ONCE = Double.NEGATIVE_INFINITY;

    private final DoubleSupplier runningSeconds;
    private final Supplier<Duration> volunteersPeriod;
    private Duration appsMinimum = Duration.ZERO;
    private double lastSave;
    private volatile boolean due;

    SaveSchedule(DoubleSupplier runningSeconds, Supplier<Duration> volunteersPeriod) {
        this.runningSeconds = runningSeconds;
        this.volunteersPeriod = volunteersPeriod;
        lastSave = runningSeconds.getAsDouble();
    }

    /** Looks at the clock, and returns whether half the period is over. No save falls due while the last is being written. */
    synchronized boolean update(boolean writing) {
        double period = Math.max(appsMinimum.toMillis(), volunteersPeriod.get().toMillis()) / 1000.0;
        double since = runningSeconds.getAsDouble() - lastSave;
        due = lastSave == AT_ONCE || (!writing && since >= period);
        return since >= period / 2;
    }

    boolean due() {
        return due;
    }

    synchronized void minPeriod(Duration period) {
        appsMinimum = period;
        due = lastSave == AT_ONCE;
    }

    /** Makes the next safe point save, whatever the period. */
    synchronized void saveAtOnce() {
        lastSave = AT_ONCE;
        due = true;
    }

    /** Starts a new period. */
    synchronized void restart() {
        lastSave = runningSeconds.getAsDouble();
        due = false;
    }
}
