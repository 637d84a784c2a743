package dev.baton;

/**
 * Unwinds an app whose job has ended for now: quit, aborted or postponed. It is an {@link Error} so that
 * {@code catch (Exception e)} lets it pass. Catching it does not undo the stop.
 */
public final class JobStopped extends Error {
    private static final long serialVersionUID = 1;

    /** A stop for the given reason. Only the runtime makes these. */
    public JobStopped(String reason) {
        super(reason, null, true, false);
    }
}
