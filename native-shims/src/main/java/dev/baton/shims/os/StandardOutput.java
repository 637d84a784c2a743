package dev.baton.shims.os;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.io.IOException;

/** This process's standard output on Linux, as native code and child processes see it. */
public final class StandardOutput {
    private static final int DESCRIPTOR = 1;

    static {
        Native.register(StandardOutput.class, NativeLibrary.getProcess());
    }

    private StandardOutput() {}

    private static native int dup2(int from, int to);

    private static native int close(int descriptor);

    /** Makes it what the other descriptor is, and closes that one. */
    public static void restoreFrom(int descriptor) throws IOException {
        if (dup2(descriptor, DESCRIPTOR) < 0 || close(descriptor) < 0) {
            throw new IOException("standard output cannot be restored: error " + Native.getLastError());
        }
    }
}
