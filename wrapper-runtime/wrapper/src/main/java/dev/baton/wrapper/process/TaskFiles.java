package dev.baton.wrapper.process;

import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalDouble;

/** The files through which one run of a task reports. It is made before the task starts. */
final class TaskFiles {
    private final Optional<ProgressFile> progress;
    private final Optional<Path> checkpoint;
    private final Platform platform;
    private Optional<String> stamp = Optional.empty();

    TaskFiles(Optional<ProgressFile> progress, Optional<Path> checkpoint, Platform platform) throws IOException {
        this.progress = progress;
        this.checkpoint = checkpoint;
        this.platform = platform;
        // What an earlier run saved is no news.
        hasNewCheckpoint();
    }

    boolean any() {
        return progress.isPresent() || checkpoint.isPresent();
    }

    OptionalDouble progress() throws IOException {
        return progress.isPresent() ? progress.get().read() : OptionalDouble.empty();
    }

    /** Whether the checkpoint file has been written since the last call. */
    boolean hasNewCheckpoint() throws IOException {
        Optional<String> now = checkpoint.isPresent() ? platform.stampOf(checkpoint.get()) : Optional.empty();
        boolean changed = now.isPresent() && !now.equals(stamp);
        stamp = changed ? now : stamp;
        return changed;
    }
}
