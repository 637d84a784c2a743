package dev.baton.shims.linux;

import java.io.IOException;

/**
 * Keeps children from having a controlling terminal. Each has a process group of its own, which the terminal would
 * count as a background job, and stop for good at its first read or change of mode.
 */
final class Terminal {
    private static final int TIOCNOTTY = 0x5422;
    private static final int O_NONBLOCK = 0x800;

    private Terminal() {}

    /**
     * Gives up this process's controlling terminal, if it has one. Its descriptors still work, and Ctrl-C still reaches
     * it. Returns false if it must keep the terminal, and so each child needs a session of its own.
     */
    static boolean leave() throws IOException {
        Proc self = Proc.of(Libc.getpid());
        if (self == null) {
            throw new IOException("tasks cannot be tracked, as /proc is not mounted");
        } else if (self.terminal() == 0) {
            return true;
        } else if (self.session() == self.pid()) {
            // A session's leader would take the terminal from the whole session, and hang it up.
            return false;
        }
        int descriptor = Libc.open(Libc.text("/dev/tty"), O_NONBLOCK | Libc.O_CLOEXEC, 0);
        if (descriptor < 0) {
            return false;
        }
        boolean left = Libc.ioctl(descriptor, TIOCNOTTY, 0) == 0;
        Libc.close(descriptor);
        return left;
    }
}
