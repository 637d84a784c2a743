package dev.baton.shims.gpu;

import java.nio.Buffer;
import java.nio.ByteBuffer;

/** Device memory. Offsets and sizes are in bytes. Every call but {@link #readFinished} takes its turn in the queue. */
public interface GpuMemory extends Handle, AutoCloseable {
    /** The most bytes for {@link #queueWrite}. NVIDIA's driver waits for the queue before it takes more. */
    int MAX_QUEUED_WRITE = 64 << 10;

    long size();

    /** Blocks until the bytes are in a direct or array-backed buffer, {@code skip} bytes after its position. */
    void read(long offset, long bytes, Buffer into, long skip);

    /** The reverse of {@link #read}. */
    void write(long offset, long bytes, Buffer from, long skip);

    /** Fills a direct buffer without waiting for the queue. No work that is still queued may use this memory. */
    void readFinished(long offset, ByteBuffer into);

    /** Queues a write from native memory, which must stay as it is until the queue has passed this point. */
    void queueWrite(long offset, ByteBuffer from);

    /** Queues setting each element of 1, 2, 4 or 8 bytes to the low bytes of {@code bits}. */
    void fill(long offset, long bytes, int elementBytes, long bits);

    /** Queues a copy. The two ranges must not overlap. */
    void copy(long offset, long bytes, GpuMemory from, long fromOffset);

    /** Frees it. No work that is still queued may use it. */
    @Override
    void close();

    /** Eight bytes of such a fill. */
    static long repeat(int elementBytes, long bits) {
        long pattern = bits;
        for (int width = 8 * elementBytes; width < Long.SIZE; width *= 2) {
            pattern = (pattern & ((1L << width) - 1)) | (pattern << width);
        }
        return pattern;
    }
}
