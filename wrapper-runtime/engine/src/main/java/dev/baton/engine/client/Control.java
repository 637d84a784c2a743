package dev.baton.engine.client;

import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What the job has been told to do, and the place where its threads wait for that to change. */
public final class Control {
    /** Why a job stops. */
    public enum Stop {
        QUIT("the client asked it to quit"),
        ABORT("the client aborted it"),
        SIGNAL("it was asked to terminate"),
        CLIENT_GONE("the client has gone"),
        THREAD_FAILED("one of Baton's threads failed");

        final String reason;

        Stop(String reason) {
            this.reason = reason;
        }
    }

    private volatile boolean suspended;
    private volatile @Nullable Stop stop;
    private volatile boolean interrupted;
    private long changes;

    public boolean suspended() {
        return suspended;
    }

    public Optional<Stop> stop() {
        return Optional.ofNullable(stop);
    }

    /** The outcome for a job that obeys the stop that has been requested. */
    public Outcome stopped() {
        return new Outcome.Stopped(stop().orElse(Stop.SIGNAL));
    }

    public boolean stopping() {
        return stop != null;
    }

    /** Whether it is suspended or stopping: one read, for hot loops. */
    public boolean interrupted() {
        return interrupted;
    }

    public synchronized void suspend(boolean on) {
        suspended = on;
        wake();
    }

    public synchronized void requestStop(Stop cause) {
        if (stop == null || cause == Stop.ABORT) {
            stop = cause;
        }
        wake();
    }

    /** Wakes all who wait, because of this or of anything else that they may be waiting for. */
    public synchronized void wake() {
        interrupted = suspended || stop != null;
        changes++;
        notifyAll();
    }

    /** Waits while the job is suspended. Returns false if it must stop. */
    public boolean awaitResume() {
        while (suspended && stop == null) {
            awaitResume(Long.MAX_VALUE);
        }
        return stop == null;
    }

    /** Waits for a suspension to end, in a resume or a stop. Returns false if the time ran out. */
    public boolean awaitResume(long millis) {
        return await(() -> !suspended || stop != null, millis);
    }

    /** Waits until the condition holds, testing it at each {@link #wake()}. Returns false if the time ran out. */
    public boolean await(BooleanSupplier condition, long millis) {
        long began = System.nanoTime();
        while (true) {
            long seen = changes();
            long left = millis - (System.nanoTime() - began) / 1_000_000;
            if (condition.getAsBoolean()) {
                return true;
            } else if (left <= 0) {
                return false;
            }
            awaitChange(seen, left);
        }
    }

    public synchronized long changes() {
        return changes;
    }

    /** Waits for a {@link #wake()} later than the count that was seen, or until the time is up. It may return early. */
    @SuppressWarnings("WaitNotInLoop") // Every caller looks again at what it waits for.
    public synchronized void awaitChange(long seen, long millis) {
        // An interrupt is the app's own business: it is kept for the caller, and does not stop the job.
        boolean threadInterrupted = Thread.interrupted();
        try {
            if (changes == seen) {
                wait(Math.max(1, millis));
            }
        } catch (InterruptedException e) {
            threadInterrupted = true;
        }
        if (threadInterrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
