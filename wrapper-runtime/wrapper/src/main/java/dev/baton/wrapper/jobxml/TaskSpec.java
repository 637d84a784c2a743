package dev.baton.wrapper.jobxml;

/** A task that runs in its turn. */
public sealed interface TaskSpec permits ProcessSpec, KernelSpec {
    /** Where it starts in {@code job.xml}. */
    int line();

    /** Its share of the progress. */
    double weight();

    /** A short name for all that it says, whatever the layout and the comments. */
    String digest();
}
