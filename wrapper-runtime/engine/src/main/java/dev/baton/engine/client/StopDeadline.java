package dev.baton.engine.client;

import java.util.concurrent.atomic.AtomicInteger;

/** Decides when work that ignores a stop is cut off: always before the client would kill it, at 60 s. */
public final class StopDeadline {
    private static final long PLAIN = Long.getLong("baton.stop.seconds", 30) * 1_000_000_000;
    private static final long EXTENDED = PLAIN * 11 / 6;

    private final Control control;
    private final AtomicInteger holds = new AtomicInteger();
    private long waited;

    public StopDeadline(Control control) {
        this.control = control;
    }

    /** Allows more time, for a critical section or a save, until {@link #release()}. */
    public void hold() {
        holds.incrementAndGet();
    }

    public void release() {
        holds.decrementAndGet();
    }

    /** Whether the time is up, this many nanoseconds after the last look. A long gap is the computer's sleep. */
    boolean passed(long nanos) {
        waited += control.stopping() ? Math.min(nanos, 1_000_000_000) : 0;
        return waited > (holds.get() > 0 ? EXTENDED : PLAIN);
    }
}
