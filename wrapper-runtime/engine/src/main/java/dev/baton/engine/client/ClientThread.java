package dev.baton.engine.client;

import dev.baton.engine.io.Threads;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The thread that answers the client, counts running time and runs Baton's timers. No exception ends it. */
final class ClientThread {
    private final Session session;
    private final Consumer<Throwable> onFailure;
    private long last;

    ClientThread(Session session) {
        this.session = session;
        onFailure = session.exit()::threadFailed;
        last = session.clock().nanos();
    }

    void start() {
        Threads.start("baton-client", () -> {
            while (tick()) {
                LockSupport.parkNanos(Timers.TICK_NANOS);
            }
        });
    }

    /** Does one round, and returns whether another is needed. It is a method of its own so that the JVM soon compiles it. */
    boolean tick() {
        long now = session.clock().nanos();
        long nanos = now - last;
        last = now;
        try {
            if (!session.control().suspended()) {
                session.accounts().ran(nanos);
            }
            session.client().exchange(nanos);
        } catch (IOException | RuntimeException | Error e) {
            onFailure.accept(e);
        }
        session.timers().run(onFailure);
        return session.exit().enforceDeadlines(nanos);
    }
}
