package dev.baton.wrapper.process;

import dev.baton.shims.os.ProcessSet.Member;
import dev.baton.shims.os.ProcessSet.Reaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each process of a tree is asked to end: from the top down, and each only once.
 *
 * <p>A process may need its workers in order to save, or may pass the request on itself. So they are asked only when it
 * has gone or does not react. Times are in seconds since the stop began.
 */
final class StopOrder {
    /** How long a process that was asked has, before its children are asked too. */
    static final double REACTION = 10;

    /** How long the children of a handler that has gone get, to finish a save that it may have asked them for. */
    static final double PASSED_ON = 5;

    /** How long after the latest request the rest are killed. */
    static final double GRACE = 20;

    private static final double NEVER = Double.POSITIVE_INFINITY;

    /** What is known of one process. */
    private static final class Node {
        /** The process that goes first: its parent, or for an orphan the task's main process. */
        final @Nullable Node above;

        /** Whether a handler started it after being asked, most likely in order to save. */
        final boolean helper;

        Reaction reaction = Reaction.ENDS;
        double askedAt = NEVER;
        double lastSeen;

        Node(@Nullable Node above) {
            this.above = above;
            helper = above != null && (above.helper || (above.asked() && above.reaction == Reaction.HANDLES));
        }

        boolean asked() {
            return askedAt != NEVER;
        }
    }

    private final long leader;
    private final double limit;
    private final Map<Long, Node> nodes = new HashMap<>();
    private double lastRequest;

    /**
     * An order for one stop.
     *
     * @param leader the id of the task's main process, or -1
     * @param began when this part of the stop begins
     * @param limit when all are killed at the latest
     */
    StopOrder(long leader, double began, double limit) {
        this.leader = leader;
        this.limit = limit;
        lastRequest = began;
    }

    /** Those to ask now, of the living members, which come parents first and the leader before any orphan. */
    List<Member> due(List<Member> members, double now) {
        for (Member member : members) {
            Node node = nodes.get(member.pid());
            if (node == null) {
                node = new Node(nodes.getOrDefault(member.parent(), nodes.get(leader)));
                nodes.put(member.pid(), node);
            }
            node.lastSeen = now;
            node.reaction = node.asked() ? node.reaction : member.reaction();
        }
        List<Member> due = new ArrayList<>();
        for (Member member : members) {
            Node node = nodes.get(member.pid());
            if (node != null && !node.asked() && hasTurn(node, now)) {
                node.askedAt = now;
                lastRequest = now;
                due.add(member);
            }
        }
        return due;
    }

    private static boolean hasTurn(Node node, double now) {
        Node above = node.above;
        // One that ended by itself, before it was asked, has no say.
        while (above != null && above.lastSeen < now && !above.asked()) {
            above = above.above;
        }
        if (above == null) {
            return true;
        } else if (above.lastSeen < now) {
            // Had the request been passed on to one with no handler, that one would have gone.
            boolean maySave = above.reaction == Reaction.HANDLES && (node.reaction == Reaction.HANDLES || node.helper);
            return !maySave || now - above.lastSeen >= PASSED_ON;
        }
        return above.asked() && !node.helper && (above.reaction == Reaction.IGNORES || now - above.askedAt >= REACTION);
    }

    /** Whether it is time to kill what is left. */
    boolean overdue(double now) {
        return now >= Math.min(limit, lastRequest + GRACE);
    }
}
