package dev.baton.testkit;

/** How a start of a job ended, as a client would judge it. */
public record Exit(Verdict verdict, int status) {
    /** What a client does next. */
    public enum Verdict {
        /** It uploads the results. */
        SUCCESS,
        /** It reports an error, and the work is lost. */
        ERROR,
        /** It starts the job again. */
        RESTART,
        /** It starts the job again after the delay in {@code boinc_temporary_exit}. */
        POSTPONED
    }
}
