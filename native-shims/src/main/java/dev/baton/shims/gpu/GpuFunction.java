package dev.baton.shims.gpu;

import org.jspecify.annotations.Nullable;

/** A kernel and its arguments, which stay until they are set again. */
public interface GpuFunction extends Handle {
    /** What the device allows a kernel. Its local memory includes that of the arguments set so far. */
    record Limits(int groupSize, int groupMultiple, long localBytes) {}

    Limits limits();

    /** Sets a pointer to the start of the memory, or a null pointer. */
    void setMemory(int index, @Nullable GpuMemory memory);

    /** Sets a pointer to a part of the memory. */
    void setSlice(int index, GpuMemory memory, long offset, long bytes);

    /** Sets a number, given as the low bytes of a long. */
    void setScalar(int index, int bytes, long bits);

    /** Sets a struct or a vector. */
    void setBytes(int index, byte[] value);

    void setLocal(int index, int bytes);

    /** Sets the work items, those in a group and the first one's number. No group size lets the backend choose. */
    void setSize(long[] global, long @Nullable [] local, long @Nullable [] offset);

    /** How the size that was set wastes the device, if it does; else empty. */
    default String advice() {
        return "";
    }

    /** Queues one run. */
    void launch();
}
