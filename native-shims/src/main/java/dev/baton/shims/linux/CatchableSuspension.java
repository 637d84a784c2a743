package dev.baton.shims.linux;

import dev.baton.shims.os.ProcessSet.Reaction;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * One suspension with SIGTSTP, sent from the top of the tree down.
 *
 * <p>The descendants of a process that catches the signal wait for the next {@link #advance}: a shell runs its trap
 * only when its foreground command has ended. Those that it starts after the signal are its handler's, and run on.
 */
final class CatchableSuspension {
    private final SignalledSet.Finder family;
    private final Predicate<Proc> canTakeTstp;
    private final Set<Integer> signalled = new HashSet<>();
    private final Set<Integer> catchers = new HashSet<>();
    private Set<Integer> waiting = new HashSet<>();

    CatchableSuspension(SignalledSet.Finder family, Predicate<Proc> canTakeTstp) {
        this.family = family;
        this.canTakeTstp = canTakeTstp;
    }

    /** Signals those whose turn it is, and returns whether any are left waiting. */
    boolean advance() throws IOException {
        Set<Integer> next = new HashSet<>();
        for (int round = 0, before = -1; signalled.size() > before && round < SignalledSet.MAX_ROUNDS; round++) {
            before = signalled.size();
            Set<Integer> newCatchers = new HashSet<>();
            Set<Integer> leftRunning = new HashSet<>();
            for (Proc proc : family.find()) {
                boolean below = catchers.contains(proc.parent()) || leftRunning.contains(proc.parent());
                if (newCatchers.contains(proc.parent()) || next.contains(proc.pid())) {
                    next.add(proc.pid());
                    leftRunning.add(proc.pid());
                } else if (below && !waiting.contains(proc.pid())) {
                    leftRunning.add(proc.pid());
                } else if (signalled.add(proc.pid()) && signal(proc)) {
                    catchers.add(proc.pid());
                    newCatchers.add(proc.pid());
                }
            }
        }
        waiting = next;
        return !waiting.isEmpty();
    }

    /** Returns whether the process will catch the signal. */
    private boolean signal(Proc proc) throws IOException {
        boolean tstp = canTakeTstp.test(proc);
        Libc.send(proc.pid(), tstp ? Libc.SIGTSTP : Libc.SIGSTOP);
        return tstp && proc.reactionTo(Libc.SIGTSTP) == Reaction.HANDLES;
    }
}
