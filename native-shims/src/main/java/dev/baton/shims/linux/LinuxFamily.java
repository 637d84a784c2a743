package dev.baton.shims.linux;

import dev.baton.shims.os.Child;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.ProcessFamily;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** {@link ProcessFamily} on Linux. This process adopts orphans, so that every descendant stays below it. */
final class LinuxFamily implements ProcessFamily {
    private static final int PR_SET_CHILD_SUBREAPER = 36;
    private static final long SIG_DFL = 0;

    private final Runnable onExit;
    private final int self = Libc.getpid();
    private final int ownGroup = Libc.getpgrp();
    private final List<LinuxChild> running = new ArrayList<>();
    private final Map<Integer, GroupGuard> guards = new HashMap<>();
    private final SignalledSet everyone = new SignalledSet(this::descendants);
    private final double earlierChildren = Libc.cpuSeconds(Libc.RUSAGE_CHILDREN);
    private final boolean needsSessions;
    private @Nullable CatchableSuspension suspension;
    private String bootId = "";
    private double cpu;
    private FamilyTag tag = FamilyTag.newFamily();
    private List<String> strays = List.of();

    LinuxFamily(Runnable onExit) throws IOException {
        this.onExit = onExit;
        // An emulated kernel may lack this. Orphans are then out of reach, except through their process group.
        if (Libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0 && Errno.last() != Errno.EINVAL) {
            throw Errno.failure("cannot adopt orphaned processes", Errno.last());
        }
        // If the parent left SIGCHLD ignored, the kernel would throw every exit status away.
        if (Libc.signal(Libc.SIGCHLD, SIG_DFL) == -1) {
            throw Errno.failure("cannot reset SIGCHLD", Errno.last());
        }
        needsSessions = !Terminal.leave();
    }

    boolean needsSessions() {
        return needsSessions;
    }

    void childExited() {
        onExit.run();
    }

    @Override
    public Child start(Command command) throws IOException {
        tag = tag.next();
        LinuxChild child = LinuxChild.start(this, tag, command);
        running.add(child);
        GroupGuard old = guards.put((int) child.pid(), child.guard());
        if (old != null) {
            old.release();
        }
        return child;
    }

    /** Every descendant, parents first. Adopted ones that have exited are reaped on the way. */
    List<Proc> descendants() throws IOException {
        List<Proc> roots = new ArrayList<>();
        Set<Integer> leaders = new HashSet<>();
        for (Iterator<LinuxChild> children = running.iterator(); children.hasNext(); ) {
            LinuxChild child = children.next();
            Proc proc = child.exit().isPresent() ? null : Proc.of((int) child.pid());
            if (proc == null) {
                children.remove();
            } else {
                child.observe(proc);
                roots.add(proc);
                leaders.add(proc.pid());
            }
        }
        for (Proc proc : Proc.adoptedBy(self)) {
            // A child in this process's own group belongs to other code, such as a driver's compiler.
            if (proc.group() != ownGroup && !leaders.contains(proc.pid())) {
                roots.add(proc);
                if (!proc.alive()) {
                    Libc.waitpid(proc.pid(), new int[1], Libc.WNOHANG);
                }
            }
        }
        return Proc.withDescendants(roots);
    }

    @Override
    public boolean suspend(boolean catchable) throws IOException {
        if (!catchable) {
            everyone.send(Libc.SIGSTOP);
            return false;
        } else if (suspension == null) {
            suspension = new CatchableSuspension(this::descendants, this::canTakeTstp);
        }
        return suspension.advance();
    }

    /** The kernel drops an uncaught SIGTSTP in a group that has no parent in its session. */
    private boolean canTakeTstp(Proc proc) {
        return guards.containsKey(proc.group())
                && (!needsSessions || proc.reactionTo(Libc.SIGTSTP) == Reaction.HANDLES);
    }

    @Override
    public void resume() throws IOException {
        suspension = null;
        everyone.send(Libc.SIGCONT);
    }

    @Override
    public double cpuSeconds() throws IOException {
        // Reaped time is read first, so that a process that exits meanwhile is missed once and never counted twice.
        double total = Libc.cpuSeconds(Libc.RUSAGE_CHILDREN) - earlierChildren;
        List<String> outside = new ArrayList<>(List.of(familyName(tag)));
        for (Proc proc : descendants()) {
            total += proc.ticks() / 100.0;
            if (!guards.containsKey(proc.group()) && proc.alive()) {
                outside.add(name(proc));
            }
        }
        strays = outside;
        for (Iterator<Map.Entry<Integer, GroupGuard>> entries =
                        guards.entrySet().iterator();
                entries.hasNext(); ) {
            Map.Entry<Integer, GroupGuard> guard = entries.next();
            if (!isRunning(guard.getKey()) && Libc.kill(-guard.getKey(), 0) != 0 && Errno.last() == Errno.ESRCH) {
                guard.getValue().release();
                entries.remove();
            }
        }
        cpu = Math.max(cpu, total);
        return cpu;
    }

    /** Where posix_spawn is a plain fork, as under an emulator, a new child may not have made its group yet. */
    private boolean isRunning(int leader) {
        for (LinuxChild child : running) {
            if (child.pid() == leader) {
                return true;
            }
        }
        return false;
    }

    @Override
    public List<String> strays() {
        return strays;
    }

    @Override
    public int endStrays(List<String> names) throws IOException {
        SignalledSet survivors = new SignalledSet(() -> Proc.withDescendants(named(names)));
        int count = named(names).size();
        if (count > 0) {
            survivors.kill();
        }
        for (int wait = 0; count > 0 && wait < 1000 && !survivors.members().isEmpty(); wait++) {
            LockSupport.parkNanos(2_000_000);
        }
        return count;
    }

    private List<Proc> named(List<String> names) throws IOException {
        List<Proc> found = new ArrayList<>();
        Set<String> pids = new HashSet<>();
        for (String name : names) {
            pids.add(name.split("@", -1)[0]);
        }
        for (int pid : Proc.all()) {
            Optional<FamilyTag> its = FamilyTag.of(pid);
            boolean tagged = its.isPresent() && names.contains(familyName(its.get()));
            Proc proc = tagged || pids.contains(String.valueOf(pid)) ? Proc.of(pid) : null;
            if (proc != null && proc.alive() && (tagged || names.contains(name(proc)))) {
                found.add(proc);
            }
        }
        return found;
    }

    /** Stands for the processes that were started or detached too late to be named, unless they changed their tag. */
    private static String familyName(FamilyTag tag) {
        return "family-" + tag.family();
    }

    /** Start times count from boot, so a name holds for one boot only. */
    private String name(Proc proc) throws IOException {
        if (bootId.isEmpty()) {
            bootId = Proc.read("/proc/sys/kernel/random/boot_id").strip();
        }
        return proc.pid() + "@" + proc.started() + "@" + bootId;
    }

    @Override
    public List<Member> members() throws IOException {
        return everyone.members();
    }

    @Override
    public void terminate(Member member) throws IOException {
        everyone.terminate(member);
    }

    @Override
    public void kill() throws IOException {
        everyone.kill();
    }

    @Override
    public void close() {
        for (GroupGuard guard : guards.values()) {
            guard.release();
        }
        guards.clear();
    }
}
