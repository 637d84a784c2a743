package dev.baton.engine.job;

import dev.baton.engine.io.Log;
import dev.baton.engine.io.Threads;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/** Runs the app's once-a-second actions on a thread of their own, so that a slow one cannot keep the client waiting. */
final class AppTimers {
    private static final long SECOND = 1_000_000_000;

    private final LifeCycle life;
    private final Log log;
    private final List<Runnable> actions = new CopyOnWriteArrayList<>();
    private boolean started;

    AppTimers(LifeCycle life, Log log) {
        this.life = life;
        this.log = log;
    }

    synchronized void add(Runnable action) {
        if (!started) {
            Threads.start("baton-every-second", this::run);
            started = true;
        }
        actions.add(action);
    }

    private void run() {
        for (LockSupport.parkNanos(SECOND); life.phase() != LifeCycle.Phase.CLOSED; LockSupport.parkNanos(SECOND)) {
            for (Runnable action : List.copyOf(actions)) {
                try {
                    action.run();
                } catch (RuntimeException | Error e) {
                    actions.remove(action);
                    log.warning("an action that ran every second threw, and is dropped: " + e);
                }
                // An interrupt that an action leaves behind would end every later pause at once.
                Thread.interrupted();
            }
        }
    }
}
