package dev.baton.shims.os;

import java.util.Optional;

/** A process that this one started. */
public interface Child {
    /**
     * How a process ended.
     *
     * @param description the exit status or the signal, in words
     * @param maybeAsked whether a request to terminate could have ended it this way
     */
    record Exit(boolean success, String description, boolean maybeAsked) {}

    long pid();

    /** How it ended; empty while it runs. */
    Optional<Exit> exit();

    /** It and its descendants. */
    ProcessSet tree();
}
