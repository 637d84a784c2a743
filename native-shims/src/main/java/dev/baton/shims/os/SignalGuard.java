package dev.baton.shims.os;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts the JVM's signal handlers back after a driver has replaced them. Java relies on them for null checks, division
 * by zero and termination. Windows has no such handlers, so there this does nothing.
 */
public final class SignalGuard {
    private static final int SIGFPE = 8;
    private static final int SIGSEGV = 11;

    /** HUP, INT, QUIT, ILL, BUS, FPE, SEGV, USR2, PIPE, TERM and XFSZ: those that HotSpot handles. */
    private static final int[] SIGNALS = {1, 2, 3, 4, 7, SIGFPE, SIGSEGV, 12, 13, 15, 25};

    // struct sigaction, on x86-64 and ARM64.
    private static final int ACTION_BYTES = 152;
    private static final int SA_HANDLER = 0;
    private static final long SIG_IGN = 1;

    private static final int PROT_READ_WRITE = 3;
    private static final int PROT_READ_EXEC = 5;
    private static final int MAP_PRIVATE_ANONYMOUS = 0x22;

    /** A signal handler cannot be Java code. This one is {@code if (!jvm(sig, info, context, 0)) driver(sig, ...)}. */
    private static final String JVM_THEN_DRIVER = "575652" // push rdi; push rsi; push rdx
            + "31c9" // xor ecx, ecx
            + "ff150e000000" // call [jvm]
            + "5a5e5f" // pop rdx; pop rsi; pop rdi
            + "85c0" // test eax, eax
            + "7506" // jnz done
            + "ff2509000000" // jmp [driver]
            + "c3"; // done: ret. The addresses jvm and driver follow.

    private static @Nullable SignalGuard instance;

    private final ByteBuffer[] kept;
    private final Map<Long, Long> chains = new HashMap<>();
    private final ByteBuffer current = action();
    private final long currentAddress = NativeBlock.addressOf(current);

    private static final class Calls {
        static {
            Native.register(Calls.class, NativeLibrary.getProcess());
        }

        private Calls() {}

        static native int sigaction(int signal, @Nullable ByteBuffer replacement, @Nullable ByteBuffer old);

        static native int sigaction(int signal, long replacement, long old);

        static native long mmap(long address, long length, int protection, int flags, int descriptor, long offset);

        static native int mprotect(long address, long length, int protection);
    }

    private SignalGuard() {
        kept = new ByteBuffer[com.sun.jna.Platform.isWindows() ? 0 : SIGNALS.length];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = action();
            check(Calls.sigaction(SIGNALS[i], null, kept[i]) == 0, "sigaction");
        }
    }

    /** The process's guard. The first call notes the handlers, so it must come before any driver is loaded. */
    public static synchronized SignalGuard get() {
        if (instance == null) {
            instance = new SignalGuard();
        }
        return instance;
    }

    /** For use at every step: looks only at the two handlers without which Java miscomputes or crashes. */
    public synchronized void restoreIfTaken() {
        for (int i = 0; i < kept.length; i++) {
            if (SIGNALS[i] == SIGFPE || SIGNALS[i] == SIGSEGV) {
                check(Calls.sigaction(SIGNALS[i], 0L, currentAddress) == 0, "sigaction");
                if (current.getLong(SA_HANDLER) != kept[i].getLong(SA_HANDLER)) {
                    restore();
                }
            }
        }
    }

    /** Undoes every change to the handlers. */
    public synchronized void restore() {
        for (int i = 0; i < kept.length; i++) {
            check(Calls.sigaction(SIGNALS[i], kept[i], current) == 0, "sigaction");
            long found = current.getLong(SA_HANDLER);
            if (SIGNALS[i] == SIGFPE
                    && found != kept[i].getLong(SA_HANDLER)
                    && found > SIG_IGN
                    && com.sun.jna.Platform.isIntel()) {
                // A kernel may divide by zero, which traps on x86. A CPU driver needs its handler to survive that.
                kept[i].putLong(SA_HANDLER, chains.computeIfAbsent(found, SignalGuard::jvmThen));
                check(Calls.sigaction(SIGFPE, kept[i], null) == 0, "sigaction");
            }
        }
    }

    /** A handler that offers a signal to the JVM, through the entry that HotSpot exports for this, then to a driver. */
    private static long jvmThen(long driver) {
        byte[] code = HexFormat.of().parseHex(JVM_THEN_DRIVER);
        int length = code.length + 2 * Long.BYTES;
        long page = Calls.mmap(0, length, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0);
        check(page != -1, "mmap");
        new Pointer(page)
                .getByteBuffer(0, length)
                .put(code)
                .putLong(Pointer.nativeValue(NativeLibrary.getProcess().getFunction("JVM_handle_linux_signal")))
                .putLong(driver);
        check(Calls.mprotect(page, length, PROT_READ_EXEC) == 0, "mprotect");
        return page;
    }

    private static ByteBuffer action() {
        return ByteBuffer.allocateDirect(ACTION_BYTES).order(ByteOrder.nativeOrder());
    }

    private static void check(boolean succeeded, String call) {
        if (!succeeded) {
            throw new IllegalStateException(call + " failed with error " + Native.getLastError());
        }
    }
}
