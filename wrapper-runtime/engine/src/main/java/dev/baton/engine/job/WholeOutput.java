package dev.baton.engine.job;

import dev.baton.JobStopped;
import dev.baton.Output;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;

/** A result file that is replaced in one piece. */
final class WholeOutput implements Output {
    private final Slot slot;
    private final String name;
    private final Fate fate;

    WholeOutput(Slot slot, String name, Fate fate) {
        this.slot = slot;
        this.name = name;
        this.fate = fate;
    }

    @Override
    public void write(Contents contents) {
        if (fate.halted()) {
            throw new JobStopped("the job has stopped, so " + name + " is not written");
        }
        try {
            Durable.replace(slot.target(name), channel -> {
                // The app may close the stream, but the channel has to stay open for the sync.
                OutputStream stream = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16) {
                    @Override
                    public void close() throws IOException {
                        flush();
                    }
                };
                contents.writeTo(stream);
                stream.flush();
            });
        } catch (IOException e) {
            throw fate.setback("The result " + name + " cannot be written", e);
        }
    }
}
