package dev.baton.engine.client;

import dev.baton.Client;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The line to the client, for any thread. With no client it says nothing and hears nothing. */
public final class ClientConnection {
    private final @Nullable Protocol protocol;
    private final Control control;

    ClientConnection(@Nullable Protocol protocol, Control control) {
        this.protocol = protocol;
        this.control = control;
    }

    /** Hears and says what is due, this many nanoseconds after the last time. */
    synchronized void exchange(long nanos) throws IOException {
        if (protocol != null) {
            protocol.step(nanos);
        }
    }

    /** Takes any request that is waiting, and leaves the latest status for the client to find after the exit. */
    synchronized void sendLastStatus() {
        if (protocol != null) {
            protocol.obey();
            protocol.sendStatus();
        }
    }

    /** What the client last said. */
    public Client.Status status() {
        String beat = protocol == null ? "" : protocol.heartbeat();
        return new Client.Status(
                control.suspended(),
                control.stopping(),
                beat.contains("<network_suspended/>"),
                (long) SharedMemory.number(beat, "wss"),
                (long) SharedMemory.number(beat, "max_wss"),
                switch ((int) SharedMemory.number(beat, "sporadic_ca")) {
                    case 1 -> Client.Sporadic.DONT_COMPUTE;
                    case 2 -> Client.Sporadic.COULD_COMPUTE;
                    case 3 -> Client.Sporadic.COMPUTING;
                    default -> Client.Sporadic.NONE;
                });
    }
}
