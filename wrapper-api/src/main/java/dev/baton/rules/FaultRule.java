package dev.baton.rules;

import java.time.Duration;

/** Decides whether a fault postpones a job or fails it. */
public final class FaultRule {
    /** How many postponements a job gets, at the least, for a fault of the computer's. */
    public static final int TRIES = 10;

    /** A client cancels delays, so the tries alone can pass in minutes. The fault must also have lasted this long. */
    public static final Duration PATIENCE = Duration.ofHours(4);

    /** A client aborts a job at its 100th postponement with no checkpoint. Failing before that names the cause. */
    public static final int MOST_TRIES = 90;

    /** How many postponements a job gets for a fault that may be its own. */
    public static final int DOUBTFUL_TRIES = 2;

    private static final int LONGEST_DELAY_MINUTES = 60;

    private FaultRule() {}

    /** Whose fault it is. */
    public enum Blame {
        /** The workunit's or the app's: it would recur on any computer. */
        WORKUNIT,
        /** This computer's, for now: no space, memory or threads, an I/O error, a driver that is down. */
        COMPUTER,
        /** It cannot be told, except by whether it recurs: a fault as a kernel runs, a crash in a driver. */
        EITHER
    }

    /**
     * The postponements since the job last made progress.
     *
     * @param count how many there were
     * @param doubtful how many of those were for a fault that may be the job's own
     * @param since the time since the first of them
     */
    public record Setbacks(int count, int doubtful, Duration since) {
        /** Those of a job that has just made progress. */
        public static final Setbacks NONE = new Setbacks(0, 0, Duration.ZERO);
    }

    /** What to do about a fault. */
    public sealed interface Action {}

    /**
     * Keep the work, and have the client start the job again.
     *
     * @param delay how long the client should wait
     */
    public record Postpone(Duration delay) implements Action {}

    /** Give the job up. */
    public record Fail() implements Action {}

    /** Postpones for a minute, then twice as long each time up to an hour, until the job's tries are used up. */
    public static Action decide(Blame blame, Setbacks earlier) {
        boolean givesUp =
                switch (blame) {
                    case WORKUNIT -> true;
                    case EITHER -> earlier.doubtful() >= DOUBTFUL_TRIES;
                    case COMPUTER -> earlier.count() >= TRIES && earlier.since().compareTo(PATIENCE) >= 0;
                };
        if (givesUp || earlier.count() >= MOST_TRIES) {
            return new Fail();
        }
        return new Postpone(Duration.ofMinutes((long) Math.min(LONGEST_DELAY_MINUTES, Math.pow(2, earlier.count()))));
    }
}
