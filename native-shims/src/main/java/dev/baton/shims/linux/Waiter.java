package dev.baton.shims.linux;

import dev.baton.shims.os.Threads;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** The thread that starts a child and waits for it. Whatever befalls the thread, those who wait for it are released. */
final class Waiter {
    /** In place of a signal, for a child whose status could not be had. No signal has this number. */
    static final int LOST = 0x7f;

    private static final int P_PID = 1;
    private static final int WEXITED = 0x4;
    private static final int WNOWAIT = 0x1000000;
    private static final int SIGINFO_BYTES = 128;

    /** What the thread does for its owner. */
    interface Owner {
        /** Starts the child and returns its id. */
        int spawn() throws IOException;

        /** The child has ended, and can still be seen in {@code /proc}. */
        default void ended(int pid) {}

        /** The child has gone: it died of the signal, which may be {@link #LOST}, or if that is 0 exited with the code. */
        void reaped(int signal, int code);
    }

    private final CountDownLatch started = new CountDownLatch(1);
    private volatile int pid;
    private volatile @Nullable Throwable failure;

    private Waiter() {}

    /** Returns the child's id. */
    static int start(Owner owner) throws IOException {
        Waiter waiter = new Waiter();
        Threads.start("baton-child", () -> waiter.run(owner));
        try {
            waiter.started.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while starting a process", e);
        }
        Throwable failure = waiter.failure;
        if (failure != null) {
            throw failure instanceof IOException known ? known : new IOException(failure);
        }
        return waiter.pid;
    }

    private void run(Owner owner) {
        try {
            pid = owner.spawn();
        } catch (IOException | RuntimeException | Error e) {
            failure = e;
            return;
        } finally {
            started.countDown();
        }
        int[] status = {LOST};
        try {
            byte[] information = new byte[SIGINFO_BYTES];
            while (Libc.waitid(P_PID, pid, information, WEXITED | WNOWAIT) != 0 && Errno.last() == Errno.EINTR) {
                Thread.onSpinWait();
            }
            owner.ended(pid);
        } finally {
            try {
                Libc.waitpid(pid, status, Libc.WNOHANG);
            } finally {
                owner.reaped(status[0] & 0x7f, status[0] >> 8 & 0xff);
            }
        }
    }
}
