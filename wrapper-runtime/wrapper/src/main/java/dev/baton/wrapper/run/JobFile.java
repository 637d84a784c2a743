package dev.baton.wrapper.run;

import dev.baton.engine.client.Slot;
import dev.baton.wrapper.jobxml.JobReader;
import dev.baton.wrapper.jobxml.JobSpec;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A slot's {@code job.xml}. Running this reads it ahead of time, and keeps any error for the caller of {@link #get}. */
final class JobFile implements Runnable {
    private final Slot slot;
    private @Nullable JobSpec job;
    private @Nullable Exception failure;

    JobFile(Slot slot) {
        this.slot = slot;
    }

    @Override
    public void run() {
        try {
            job = get();
        } catch (IOException | RuntimeException e) {
            failure = e;
        }
    }

    JobSpec get() throws IOException {
        if (failure instanceof IOException io) {
            throw io;
        } else if (failure instanceof RuntimeException unchecked) {
            throw unchecked;
        }
        return job != null ? job : JobReader.read(slot.resolve("job.xml"));
    }
}
