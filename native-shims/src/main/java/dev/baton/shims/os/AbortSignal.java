package dev.baton.shims.os;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import org.jspecify.annotations.Nullable;

/** On Linux, a JVM reports a bad instruction or address as a crash, but lets {@code abort()} kill it with no report. */
public final class AbortSignal {
    private static final int SIGILL = 4;
    private static final int SIGABRT = 6;

    /** The size of {@code struct sigaction} on x86-64 and ARM64. It is only copied, never read. */
    private static final int ACTION_BYTES = 152;

    static {
        Native.register(AbortSignal.class, NativeLibrary.getProcess());
    }

    private AbortSignal() {}

    private static native int sigaction(int signal, byte @Nullable [] replacement, byte @Nullable [] old);

    /**
     * Sends ABRT to the JVM's crash handler, and returns an action that does so again. Call it before any driver loads,
     * and only with {@code -XX:-CreateCoredumpOnCrash}: otherwise that handler itself ends with {@code abort()}.
     */
    public static Runnable sentToCrashHandler() {
        byte[] crashHandler = new byte[ACTION_BYTES];
        check(sigaction(SIGILL, null, crashHandler));
        Runnable send = () -> check(sigaction(SIGABRT, crashHandler, null));
        send.run();
        return send;
    }

    private static void check(int result) {
        if (result != 0) {
            throw new IllegalStateException("sigaction failed with error " + Native.getLastError());
        }
    }
}
