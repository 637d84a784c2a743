package dev.baton.shims.gpu;

import org.jspecify.annotations.Nullable;

/** A kernel and its arguments, which stay until they are set again. */
public interface GpuFunction extends Handle {
    void setMemory(int index, GpuMemory memory);

    /** Sets a number, given as the low bytes of a long. */
    void setScalar(int index, int bytes, long bits);

    void setLocal(int index, int bytes);

    /** Sets the work items, and those in a group; no group size lets the backend choose. */
    void setSize(long[] global, long @Nullable [] local);

    /** How the size that was set wastes the device, if it does; else empty. */
    default String advice() {
        return "";
    }

    /** Queues one run. */
    void launch();
}
