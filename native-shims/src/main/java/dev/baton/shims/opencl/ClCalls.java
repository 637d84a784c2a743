package dev.baton.shims.opencl;

import com.sun.jna.Native;
import com.sun.jna.Platform;

/**
 * Two calls on the addresses of JOCL's handles. JOCL is slow to convert a kernel's argument, and for a write
 * that does not block it starts a thread that does, in which some drivers spin.
 */
final class ClCalls {
    static {
        Native.register(ClCalls.class, Platform.isWindows() ? "OpenCL" : "libOpenCL.so.1");
    }

    private ClCalls() {}

    static native int clSetKernelArg(long kernel, int index, long size, long value);

    static native int clEnqueueWriteBuffer(
            long queue, long buffer, int blocking, long offset, long size, long from, int waits, long list, long event);
}
