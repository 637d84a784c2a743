package dev.baton.shims.linux;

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
            throw Errno.failure("cannot make a pipe", Errno.last());
        }
        try {
            setOnBothEnds(F_SETSIG, Libc.SIGKILL);
            setOnBothEnds(F_SETFL, O_ASYNC);
        } catch (IOException e) {
            release();
            throw e;
        }
    }

    /** Guards the group that a new child leads. If that fails, the group is killed and the child reaped. */
    void watch(int group) throws IOException {
        try {
            setOnBothEnds(F_SETOWN, -group);
        } catch (IOException e) {
            Libc.send(-group, Libc.SIGKILL);
            Libc.waitpid(group, new int[1], 0);
            throw e;
        }
    }

    private void setOnBothEnds(int command, long value) throws IOException {
        for (int end : ends) {
            // An emulated kernel may lack these settings. There, the next start ends what has survived.
            if (Libc.fcntl(end, command, value) != 0 && Errno.last() != Errno.EINVAL) {
                throw Errno.failure("cannot tie a process group to this process", Errno.last());
            }
        }
    }

    /** Kills what is left of the group. The kernel holds the group itself, so a reused id is safe. */
    void release() {
        Libc.close(ends[0]);
        Libc.close(ends[1]);
    }
}
