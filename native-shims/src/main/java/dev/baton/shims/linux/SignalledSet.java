package dev.baton.shims.linux;

import dev.baton.shims.os.ProcessSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Sends signals to a set of processes that may be forking meanwhile. */
final class SignalledSet implements ProcessSet {
    static final int MAX_ROUNDS = 100;

    /** Finds the set's processes as they are now, parents first. */
    @FunctionalInterface
    interface Finder {
        List<Proc> find() throws IOException;
    }

    private final Finder finder;

    SignalledSet(Finder finder) {
        this.finder = finder;
    }

    @Override
    public List<Member> members() throws IOException {
        List<Member> members = new ArrayList<>();
        // A process that moves to a new parent during one look is found by the next.
        for (int look = 0; look < 2 && members.isEmpty(); look++) {
            for (Proc proc : finder.find()) {
                if (proc.alive()) {
                    members.add(new Member(proc.pid(), proc.parent(), proc.reactionTo(Libc.SIGTERM)));
                }
            }
        }
        return members;
    }

    @Override
    public void terminate(Member member) throws IOException {
        Libc.send((int) member.pid(), Libc.SIGTERM);
    }

    @Override
    public void kill() throws IOException {
        send(Libc.SIGSTOP);
        send(Libc.SIGKILL);
    }

    /** Signals each member once, looking again until no new one appears. */
    void send(int signal) throws IOException {
        Set<Integer> done = new HashSet<>();
        for (int round = 0, before = -1; done.size() > before && round < MAX_ROUNDS; round++) {
            before = done.size();
            for (Proc proc : finder.find()) {
                if (done.add(proc.pid())) {
                    Libc.send(proc.pid(), signal);
                }
            }
        }
    }
}
