package dev.baton.engine.client;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Baton's own quick actions, which run on the thread that answers the client. An app's code never does. */
public final class Timers {
    static final long TICK_NANOS = 60_000_000;

    private final List<Runnable> actions = new CopyOnWriteArrayList<>();

    /** Runs the action every 60 ms, until the result is run. If it throws, the job saves and is postponed. */
    public Runnable onTick(Runnable action) {
        actions.add(action);
        return () -> actions.remove(action);
    }

    /** Runs each action once. One that throws is reported and dropped, and the others go on. */
    void run(Consumer<Throwable> onFailure) {
        for (Runnable action : List.copyOf(actions)) {
            try {
                action.run();
            } catch (RuntimeException | Error e) {
                actions.remove(action);
                onFailure.accept(e);
            }
        }
    }
}
