package dev.baton.shims.linux;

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
import org.jspecify.annotations.Nullable;

/** A member of a {@link LinuxFamily} that this process started. */
final class LinuxChild implements Child, Waiter.Owner {
    private static final int PRIO_PROCESS = 0;

    private final LinuxFamily family;
    private final FamilyTag tag;
    private final Command command;
    private final GroupGuard guard;
    private volatile int pid;
    private volatile @Nullable Exit exit;
    private volatile boolean handlesTerm;

    private LinuxChild(LinuxFamily family, FamilyTag tag, Command command) throws IOException {
        this.family = family;
        this.tag = tag;
        this.command = command;
        guard = new GroupGuard();
    }

    static LinuxChild start(LinuxFamily family, FamilyTag tag, Command command) throws IOException {
        LinuxChild child = new LinuxChild(family, tag, command);
        try {
            Waiter.start(child);
            return child;
        } catch (IOException e) {
            child.guard.release();
            throw e;
        }
    }

    @Override
    public int spawn() throws IOException {
        // Niceness belongs to a thread, so the child has it from its first instruction and the JVM does not.
        int nice = niceness(command.priority());
        if (nice != 0 && Libc.setpriority(PRIO_PROCESS, 0, nice) != 0) {
            int error = Errno.last();
            // Raising the priority needs privilege. Without it, the child keeps this process's.
            if (error != Errno.EACCES && error != Errno.EPERM) {
                throw Errno.failure("cannot set a priority", error);
            }
        }
        Optional<FamilyTag> own = tag.applyToThisProcess();
        try {
            pid = Spawn.start(command, family.needsSessions());
            guard.watch(pid);
            return pid;
        } finally {
            if (own.isPresent()) {
                own.get().applyToThisProcess();
            }
        }
    }

    @Override
    public void ended(int ended) {
        try {
            observe(Proc.of(ended));
        } catch (IOException unknown) {
            // Assuming a handler costs a short wait. Assuming none could take a shutdown for a finish.
            handlesTerm = true;
        }
    }

    @Override
    public void reaped(int signal, int code) {
        int cause = signal != 0 ? signal : code - 128;
        boolean asked = cause == Libc.SIGTERM || cause == Libc.SIGHUP || cause == Libc.SIGINT;
        Ending ending;
        // A child whose status is lost counts as killed, since it can be run again.
        if (asked || cause == Libc.SIGKILL || cause == Libc.SIGQUIT || signal == Waiter.LOST) {
            ending = signal != 0 ? Ending.KILLED : Ending.REPORTED_KILL;
        } else {
            ending = signal == 0 && code == 0 ? Ending.SUCCESS : Ending.FAILURE;
        }
        String known = signal != 0 ? "signal " + signal : "exit status " + code;
        exit = new Exit(ending, signal == Waiter.LOST ? "an unknown exit status" : known, asked || handlesTerm);
        family.childExited();
    }

    /** Some runtimes remove their handlers on the way out, so one that was ever seen counts. */
    void observe(@Nullable Proc self) {
        if (self != null && self.reactionTo(Libc.SIGTERM) == ProcessSet.Reaction.HANDLES) {
            handlesTerm = true;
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
        return new SignalledSet(() -> {
            Set<Integer> pids = new HashSet<>();
            List<Proc> members = new ArrayList<>();
            for (Proc proc : family.descendants()) {
                if (proc.group() == pid || proc.pid() == pid || pids.contains(proc.parent()) || tag.isOn(proc.pid())) {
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
