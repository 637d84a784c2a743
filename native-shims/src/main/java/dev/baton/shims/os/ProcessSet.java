package dev.baton.shims.os;

/** Some processes that end together. */
public interface ProcessSet {
    /** Asks each to end, and resumes it so that it can. */
    void terminate();

    /** Ends each at once. */
    void kill();

    boolean isEmpty();
}
