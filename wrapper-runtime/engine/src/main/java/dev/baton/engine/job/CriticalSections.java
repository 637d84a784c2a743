package dev.baton.engine.job;

import dev.baton.Job;
import dev.baton.engine.client.StopDeadline;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** The app's critical sections, in all its threads. While one is open, nothing is saved, suspended or stopped. */
final class CriticalSections {
    private final StopDeadline deadline;
    private final AtomicInteger open = new AtomicInteger();

    CriticalSections(StopDeadline deadline) {
        this.deadline = deadline;
    }

    /** Opens one, after any save that is being taken. */
    synchronized Job.CriticalSection enter() {
        open.incrementAndGet();
        deadline.hold();
        AtomicBoolean closed = new AtomicBoolean();
        return () -> {
            if (!closed.getAndSet(true)) {
                deadline.release();
                open.decrementAndGet();
            }
        };
    }

    boolean anyOpen() {
        return open.get() > 0;
    }

    /** Runs the action unless a section is open, and keeps new ones waiting meanwhile. Returns whether it ran. */
    synchronized boolean runOutside(Runnable action) {
        boolean outside = !anyOpen();
        if (outside) {
            action.run();
        }
        return outside;
    }
}
