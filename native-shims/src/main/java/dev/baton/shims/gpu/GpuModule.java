package dev.baton.shims.gpu;

import java.util.Map;

/** A compiled program. */
public interface GpuModule extends Handle {
    /** The kernels, by the names that the source gives them. */
    Map<String, KernelInfo> kernels();

    /** What the compiler warned of; empty if nothing. */
    String warnings();

    /** The compiled code; no bytes if the driver does not give it out. */
    byte[] binary();

    /** A new instance of a kernel, with arguments of its own. It lasts as long as the context. */
    GpuFunction function(String name);
}
