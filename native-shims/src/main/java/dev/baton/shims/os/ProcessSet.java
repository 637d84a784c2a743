package dev.baton.shims.os;

import java.io.IOException;
import java.util.List;

/** Some processes that end together. */
public interface ProcessSet {
    /** What a process has arranged to do when it is asked to end. */
    enum Reaction {
        ENDS,
        HANDLES,
        IGNORES
    }

    /** A living process. Its parent need not be in the set. */
    record Member(long pid, long parent, Reaction reaction) {}

    /** Those that are alive, parents before their children. */
    List<Member> members() throws IOException;

    /** Asks one of them to end. */
    void terminate(Member member) throws IOException;

    /** Ends each at once. */
    void kill() throws IOException;
}
