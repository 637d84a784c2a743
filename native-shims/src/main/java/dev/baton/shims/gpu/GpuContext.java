package dev.baton.shims.gpu;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** An open device with one in-order queue. Closing it frees all that was made from it. */
public interface GpuContext extends Handle, AutoCloseable {
    /** The languages that programs come in. */
    enum Language {
        OPENCL_C,
        CUDA_C,
        PTX
    }

    /** A point in the queue. */
    interface Marker extends AutoCloseable {
        /** Whether all before it has run. It does not block. */
        boolean reached();

        @Override
        void close();
    }

    /** What the device offers a kernel. */
    record Limits(int computeUnits, int groupSize, long localBytes, boolean doubles, Set<String> extensions) {}

    Limits limits();

    GpuModule compile(Language language, String name, String text, String options);

    /** Loads what {@link GpuModule#binary()} gave. The bytes must be intact: drivers crash on damaged ones. */
    GpuModule load(byte[] binary, String options, Map<String, KernelInfo> kernels);

    /** Lets the calling thread make raw calls, where the API ties a context to a thread. */
    default void makeCurrent() {}

    /** Memory with undefined contents. */
    GpuMemory allocate(long bytes);

    /** Marks the end of the queue, and makes sure that the device is working on it. */
    Marker mark();

    /** Blocks until the queue is empty. Some drivers spin meanwhile. */
    void finish();

    /** The driver's error behind an exception, if this API's binding threw it. */
    Optional<GpuException> translate(Throwable thrown);

    @Override
    void close();
}
