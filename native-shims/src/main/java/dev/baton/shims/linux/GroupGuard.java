package dev.baton.shims.linux;

import com.sun.jna.Native;
import java.io.IOException;

/**
 * Has the kernel kill a process group when this process dies, however it dies.
 *
 * <p>Both ends of a pipe are set to send SIGKILL to the group on activity. Closing either end is such activity for
 * the other.
 */
final class GroupGuard {
    private static final int F_SETFL = 4;
    private static final int F_SETOWN = 8;
    private static final int F_SETSIG = 10;
    private static final int O_ASYNC = 0x2000;

    private final int[] ends = new int[2];

    /** Does all that can be done before the group exists, so that it is unguarded for as short a time as possible. */
    GroupGuard() throws IOException {
        if (Libc.pipe2(ends, Libc.O_CLOEXEC) != 0) {
            throw Libc.failure("cannot make a pipe", Native.getLastError());
        }
        for (int end : ends) {
            Libc.fcntl(end, F_SETSIG, Libc.SIGKILL);
            Libc.fcntl(end, F_SETFL, O_ASYNC);
        }
    }

    void watch(int group) {
        for (int end : ends) {
            Libc.fcntl(end, F_SETOWN, -group);
        }
    }

    /** Kills what is left of the group. The kernel holds the group itself, so a reused id is safe. */
    void release() {
        Libc.close(ends[0]);
        Libc.close(ends[1]);
    }
}
