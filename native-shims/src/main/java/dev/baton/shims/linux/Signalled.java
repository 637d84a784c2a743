package dev.baton.shims.linux;

import dev.baton.shims.os.ProcessSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** Sends signals to a set of processes that may be forking meanwhile. */
final class Signalled implements ProcessSet {
    private static final int MAX_ROUNDS = 100;

    private final Supplier<List<Proc>> members;

    Signalled(Supplier<List<Proc>> members) {
        this.members = members;
    }

    /** Looks once only: a process that a handler starts in order to save must not get the signal too. */
    @Override
    public void terminate() {
        List<Proc> procs = members.get();
        for (Proc proc : procs) {
            Libc.kill(proc.pid(), Libc.SIGTERM);
        }
        resume();
    }

    void resume() {
        send(proc -> Libc.SIGCONT);
    }

    @Override
    public void kill() {
        send(proc -> Libc.SIGSTOP);
        send(proc -> Libc.SIGKILL);
    }

    @Override
    public boolean isEmpty() {
        // A process that moves to a new parent during one look is found by the next.
        for (int look = 0; look < 2; look++) {
            for (Proc proc : members.get()) {
                if (proc.alive()) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Signals each member once, looking again until no new one appears. */
    void send(ToIntFunction<Proc> signal) {
        Set<Integer> done = new HashSet<>();
        for (int round = 0, before = -1; done.size() > before && round < MAX_ROUNDS; round++) {
            before = done.size();
            for (Proc proc : members.get()) {
                if (done.add(proc.pid())) {
                    Libc.kill(proc.pid(), signal.applyAsInt(proc));
                }
            }
        }
    }
}
