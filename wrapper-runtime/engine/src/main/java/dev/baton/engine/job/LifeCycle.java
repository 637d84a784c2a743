package dev.baton.engine.job;

import java.util.concurrent.atomic.AtomicReference;

/** The phase that a job is in, and the only ways from one phase to the next. */
final class LifeCycle {
    enum Phase {
        /** The app is declaring its state, which has its initial values. */
        DECLARING,
        /** The state is restored, and the app's own loop polls. */
        POLLING,
        /** {@link Job#loop} is running, so any call from the app comes from inside a step. */
        LOOPING,
        /** The loop is over. The app may now change the state in ways that a restart must not see. */
        AFTER_LOOP,
        /** The results are complete, or never will be. */
        CLOSED
    }

    /** A thread's turn at the state. */
    interface Turn extends AutoCloseable {
        @Override
        void close();
    }

    private final AtomicReference<Thread> user = new AtomicReference<>();
    private volatile Phase phase = Phase.DECLARING;

    Phase phase() {
        return phase;
    }

    /** Whether the state is restored and may still be saved. */
    boolean savesState() {
        Phase now = phase;
        return now == Phase.POLLING || now == Phase.LOOPING;
    }

    void requireDeclaring() {
        if (phase != Phase.DECLARING) {
            throw new IllegalStateException("state must be declared before loop() or restore()");
        }
    }

    void restored() {
        change(Phase.DECLARING, Phase.POLLING);
    }

    void loopBegan() {
        change(Phase.POLLING, Phase.LOOPING);
    }

    /** The loop has returned or thrown. A step may have closed the job. */
    synchronized void loopEnded() {
        phase = phase == Phase.LOOPING ? Phase.AFTER_LOOP : phase;
    }

    synchronized void closed() {
        phase = Phase.CLOSED;
    }

    private synchronized void change(Phase from, Phase to) {
        if (phase != from) {
            throw new IllegalStateException("a job cannot go from " + phase + " to " + to);
        }
        phase = to;
    }

    /** Takes the state for this thread. Two threads at it together would save a mix of their work, so the second is refused. */
    Turn takeTurn(String call) {
        Thread other = user.compareAndExchange(null, Thread.currentThread());
        if (other == null) {
            return () -> user.set(null);
        } else if (other.equals(Thread.currentThread())) {
            return () -> {};
        }
        throw new IllegalStateException(call + " was called while the thread " + other.getName()
                + " is using the job's state, which belongs to one thread at a time");
    }
}
