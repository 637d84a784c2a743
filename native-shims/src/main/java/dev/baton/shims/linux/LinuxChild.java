package dev.baton.shims.linux;

import com.sun.jna.Native;
import dev.baton.shims.os.Child;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.Priority;
import dev.baton.shims.os.ProcessSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** A child and the thread that starts it and waits for it. */
final class LinuxChild implements Child {
    private static final int P_PID = 1;
    private static final int EXITED_BUT_NOT_REAPED = 0x4 | 0x1000000;

    private final LinuxFamily family;
    private final Mark mark;
    private final GroupGuard guard = new GroupGuard();
    private final CountDownLatch started = new CountDownLatch(1);
    private volatile int pid;
    private volatile @Nullable IOException failure;
    private volatile @Nullable Exit exit;
    private volatile boolean catchesTerm;

    private LinuxChild(LinuxFamily family, Mark mark) throws IOException {
        this.family = family;
        this.mark = mark;
    }

    static LinuxChild start(LinuxFamily family, Mark mark, Command command, Runnable onExit) throws IOException {
        LinuxChild child = new LinuxChild(family, mark);
        Thread thread = new Thread(() -> child.live(command, onExit), "baton-child");
        thread.setDaemon(true);
        thread.start();
        try {
            child.started.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while starting " + command.program(), e);
        }
        IOException problem = child.failure;
        if (problem != null) {
            throw problem;
        }
        return child;
    }

    private void live(Command command, Runnable onExit) {
        Mark own = Mark.of(0);
        try {
            // Niceness belongs to a thread, so the child has it from its first instruction and the JVM does not.
            int nice = niceness(command.priority());
            if (nice != 0) {
                Libc.setpriority(0, 0, nice);
            }
            mark.wear();
            pid = Spawn.start(command);
            guard.watch(pid);
        } catch (IOException | RuntimeException e) {
            guard.release();
            failure = e instanceof IOException known ? known : new IOException(e);
            return;
        } finally {
            own.wear();
            started.countDown();
        }
        exit = await();
        onExit.run();
    }

    private Exit await() {
        int[] information = new int[32];
        while (Libc.waitid(P_PID, pid, information, EXITED_BUT_NOT_REAPED) != 0
                && Native.getLastError() == Libc.EINTR) {
            Thread.onSpinWait();
        }
        observe(Proc.of(pid));
        int[] status = new int[1];
        if (Libc.waitpid(pid, status, 0) != pid) {
            return new Exit(false, "an unknown exit status, as SIGCHLD is ignored", false);
        }
        int signal = status[0] & 0x7f;
        int code = status[0] >> 8 & 0xff;
        int cause = signal != 0 ? signal : code - 128;
        boolean asked = cause == Libc.SIGTERM || cause == Libc.SIGHUP || cause == Libc.SIGINT;
        return new Exit(status[0] == 0, signal != 0 ? "signal " + signal : "exit status " + code, asked || catchesTerm);
    }

    /** Some runtimes remove their handlers on the way out, so one that was ever seen counts. */
    void observe(@Nullable Proc self) {
        if (self != null && self.catchesTerm()) {
            catchesTerm = true;
        }
    }

    private static int niceness(Priority priority) {
        return switch (priority) {
            case LOWEST -> 19;
            case LOW -> 10;
            case NORMAL, INHERITED -> 0;
            case HIGH -> -10;
            case HIGHEST -> -15;
        };
    }

    @Override
    public long pid() {
        return pid;
    }

    @Override
    public Optional<Exit> exit() {
        return Optional.ofNullable(exit);
    }

    @Override
    public ProcessSet tree() {
        return new Signalled(() -> {
            Set<Integer> pids = new HashSet<>();
            List<Proc> members = new ArrayList<>();
            for (Proc proc : family.members()) {
                if (proc.group() == pid
                        || proc.pid() == pid
                        || pids.contains(proc.parent())
                        || Mark.of(proc.pid()).value() == mark.value()) {
                    pids.add(proc.pid());
                    members.add(proc);
                }
            }
            return members;
        });
    }

    GroupGuard guard() {
        return guard;
    }
}
