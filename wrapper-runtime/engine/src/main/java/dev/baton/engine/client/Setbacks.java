package dev.baton.engine.client;

import dev.baton.Message;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** Counts the starts that a device has defeated since the job last made progress, and backs off accordingly. */
public final class Setbacks {
    public static final int MAX_TRIES = 10;

    private static final String KIND = "setbacks";

    private final Path file;

    public Setbacks(Slot slot) {
        file = slot.state(KIND);
    }

    public int count() {
        return Header.read(file, KIND)
                .map(header -> (int) header.whole("count"))
                .orElse(0);
    }

    /** Postpones the job for a minute, then twice as long each time up to an hour, and in the end fails it. */
    public Outcome another(String reason) {
        int count = count() + 1;
        if (count > MAX_TRIES) {
            return new Outcome.Failed(
                    Outcome.CHILD_FAILED,
                    Message.notice("Gave up after " + MAX_TRIES + " tries without progress: " + reason));
        }
        try {
            Durable.directory(Durable.directoryOf(file));
            Durable.replace(file, new Header().put("count", count).encode(KIND));
        } catch (IOException uncounted) {
            // The client's own limit of 100 postponements still applies.
        }
        return new Outcome.Postponed(Duration.ofMinutes(Math.min(60, 1 << (count - 1))), Message.notice(reason));
    }

    /** Starts the count again. If the file cannot be deleted, the job only has fewer tries left. */
    public void progressed() {
        file.toFile().delete();
    }
}
