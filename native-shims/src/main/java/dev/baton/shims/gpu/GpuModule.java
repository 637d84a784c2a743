package dev.baton.shims.gpu;

import java.util.List;
import java.util.Map;

/** A compiled program. */
public interface GpuModule extends Handle {
    /** Each kernel's parameters, by its name. */
    Map<String, List<Parameter>> kernels();

    /** The compiled code; no bytes if the driver does not give it out. */
    byte[] binary();

    /** A new instance of a kernel, with arguments of its own. */
    GpuFunction function(String name);
}
