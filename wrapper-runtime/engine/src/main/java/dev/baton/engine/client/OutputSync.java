package dev.baton.engine.client;

import dev.baton.engine.io.Clock;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Makes all that a job has written, in the slot and behind its links, durable. */
public final class OutputSync {
    private final List<Path> directories;
    private final Platform platform;
    private final Clock clock;
    private long syncedAt;

    OutputSync(Slot slot, JobInfo info, Platform platform, Clock clock) {
        directories = List.of(slot.directory(), info.projectDirectory().orElse(slot.directory()));
        this.platform = platform;
        this.clock = clock;
    }

    public synchronized void sync() throws IOException {
        long began = clock.epochMillis();
        platform.syncChanges(directories, syncedAt);
        syncedAt = began;
    }
}
