package dev.baton.shims.os;

import java.util.Optional;

/** A process that this one started. */
public interface Child {
    /** What a process's exit status says. */
    enum Ending {
        SUCCESS,
        /** It reported an error, or crashed. */
        FAILURE,
        /** The system or another process ended it, as the out-of-memory killer or a shutdown does. */
        KILLED,
        /** It exited with the status by which a shell reports that its program was killed. */
        REPORTED_KILL
    }

    /**
     * How a process ended.
     *
     * @param description the exit status or the signal, in words
     * @param maybeAsked whether a request to terminate could have ended it this way
     */
    record Exit(Ending ending, String description, boolean maybeAsked) {
        public boolean success() {
            return ending == Ending.SUCCESS;
        }
    }

    long pid();

    /** How it ended; empty while it runs. */
    Optional<Exit> exit();

    /** It and its descendants. */
    ProcessSet tree();
}
