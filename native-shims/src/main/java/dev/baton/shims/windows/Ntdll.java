package dev.baton.shims.windows;

import com.sun.jna.Native;

/** The two calls that pause and continue a whole process. */
final class Ntdll {
    static {
        Native.register(Ntdll.class, "ntdll");
    }

    private Ntdll() {}

    static native int NtSuspendProcess(long process);

    static native int NtResumeProcess(long process);
}
