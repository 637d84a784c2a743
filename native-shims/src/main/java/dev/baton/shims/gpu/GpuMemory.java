package dev.baton.shims.gpu;

import java.nio.ByteBuffer;

/** Device memory. Transfers block, and take what remains of a direct buffer without moving its position. */
public interface GpuMemory extends Handle, AutoCloseable {
    void read(long offset, ByteBuffer into);

    void write(long offset, ByteBuffer from);

    /** Queues setting every byte. */
    void fill(byte value);

    @Override
    void close();
}
