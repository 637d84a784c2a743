package dev.baton.shims.linux;

import com.sun.jna.Native;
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
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** {@link ProcessFamily} on Linux. This process adopts orphans, so that every descendant stays below it. */
final class LinuxFamily implements ProcessFamily {
    private static final int PR_SET_CHILD_SUBREAPER = 36;
    private static final int WNOHANG = 1;

    private final Runnable onExit;
    private final int self = Libc.getpid();
    private final int ownGroup = Libc.getpgrp();
    private final List<LinuxChild> running = new ArrayList<>();
    private final Map<Integer, GroupGuard> guards = new HashMap<>();
    private final Signalled everyone = new Signalled(this::members);
    private final double earlierChildren = Libc.usage(-1);
    private double cpu;
    private Mark mark = Mark.newFamily();
    private List<String> strays = List.of();

    LinuxFamily(Runnable onExit) {
        this.onExit = onExit;
        Libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    }

    @Override
    public Child start(Command command) throws IOException {
        mark = mark.next();
        LinuxChild child = LinuxChild.start(this, mark, command, onExit);
        running.add(child);
        GroupGuard old = guards.put((int) child.pid(), child.guard());
        if (old != null) {
            old.release();
        }
        return child;
    }

    /** Every descendant, parents first. Adopted ones that have exited are reaped on the way. */
    List<Proc> members() {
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
                    Libc.waitpid(proc.pid(), new int[1], WNOHANG);
                }
            }
        }
        return Proc.withDescendants(roots);
    }

    @Override
    public void suspend(boolean catchable) {
        // The kernel drops SIGTSTP in a group with no parent in its session, so only our own groups get it.
        everyone.send(proc -> catchable && guards.containsKey(proc.group()) ? Libc.SIGTSTP : Libc.SIGSTOP);
    }

    @Override
    public void resume() {
        everyone.resume();
    }

    @Override
    public double cpuSeconds() {
        // Reaped time is read first, so that a process that exits meanwhile is missed once and never counted twice.
        double total = Libc.usage(-1) - earlierChildren;
        List<String> outside = new ArrayList<>(List.of(familyName(mark)));
        for (Proc proc : members()) {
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
            if (Libc.kill(-guard.getKey(), 0) != 0 && Native.getLastError() == Libc.ESRCH) {
                guard.getValue().release();
                entries.remove();
            }
        }
        cpu = Math.max(cpu, total);
        return cpu;
    }

    @Override
    public List<String> strays() {
        return strays;
    }

    @Override
    public int endStrays(List<String> names) {
        Signalled survivors = new Signalled(() -> Proc.withDescendants(named(names)));
        int count = named(names).size();
        survivors.kill();
        for (int wait = 0; wait < 1000 && !survivors.isEmpty(); wait++) {
            LockSupport.parkNanos(2_000_000);
        }
        return count;
    }

    private static List<Proc> named(List<String> names) {
        List<Proc> found = new ArrayList<>();
        Set<String> pids = new HashSet<>();
        for (String name : names) {
            pids.add(name.split("@", -1)[0]);
        }
        for (String entry : Proc.list("/proc")) {
            int pid = Character.isDigit(entry.charAt(0)) ? Integer.parseInt(entry) : 0;
            boolean marked = pid > 0 && names.contains(familyName(Mark.of(pid)));
            Proc proc = marked || pids.contains(entry) ? Proc.of(pid) : null;
            if (proc != null && proc.alive() && (marked || names.contains(name(proc)))) {
                found.add(proc);
            }
        }
        return found;
    }

    /** Stands for the processes that were started or detached too late to be named, unless they changed their mark. */
    private static String familyName(Mark mark) {
        return "family-" + mark.family();
    }

    private static String name(Proc proc) {
        return proc.pid() + "@" + proc.started() + "@" + Boot.ID;
    }

    /** Start times count from boot, so a name holds for one boot only. */
    private static final class Boot {
        static final String ID = Proc.read("/proc/sys/kernel/random/boot_id").strip();
    }

    @Override
    public void terminate() {
        everyone.terminate();
    }

    @Override
    public void kill() {
        everyone.kill();
    }

    @Override
    public boolean isEmpty() {
        return everyone.isEmpty();
    }

    @Override
    public void close() {
        kill();
        for (GroupGuard guard : guards.values()) {
            guard.release();
        }
        guards.clear();
    }
}
