package dev.baton.engine.checkpoint;

import dev.baton.engine.io.DamagedFileException;
import dev.baton.engine.io.Durable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.zip.CRC32;

/** A section's saved bytes, read once from first to last. */
public final class Payload extends InputStream {
    static final int CHUNK = 1 << 20;

    private final FileChannel channel;
    private final ByteBuffer chunk;
    private final CRC32 crc = new CRC32();
    private final long expected;
    private final long end;
    private long position;

    Payload(FileChannel channel, ByteBuffer chunk, long start, long length, long expected) {
        this.channel = channel;
        this.chunk = chunk.limit(0);
        this.expected = expected;
        position = start;
        end = start + length;
    }

    /** The next bytes in a direct buffer, a multiple of eight unless they are the last; none at the end. */
    public ByteBuffer next() throws IOException {
        Durable.read(channel, position, chunk.clear().limit((int) Math.min(CHUNK, end - position)));
        position += chunk.remaining();
        crc.update(chunk);
        return chunk.position(0);
    }

    @Override
    public int read() throws IOException {
        return chunk.hasRemaining() || next().hasRemaining() ? chunk.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length > 0 && !chunk.hasRemaining() && !next().hasRemaining()) {
            return -1;
        }
        int count = Math.min(length, chunk.remaining());
        chunk.get(into, offset, count);
        return count;
    }

    /** Reads whatever is left, and throws unless all of it was as it was written. */
    void verify() throws IOException {
        while (position < end) {
            next();
        }
        if (crc.getValue() != expected) {
            throw new DamagedFileException("its data fails its checksum");
        }
    }
}
