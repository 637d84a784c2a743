package dev.baton;

import java.io.IOException;

/**
 * One part of a job's {@link Job#loop(Phase...) loop}. Make it with {@link #steps}, {@link #until} or {@link #range}.
 * Each setting returns a new phase.
 *
 * @param first the first step or number
 * @param last the last one, which is included
 * @param weight its share of the progress bar, beside the other phases' weights
 * @param multiple what every slice but the last is a multiple of
 * @param most the most numbers in a slice
 * @param savePeriod the number of steps from one place where the state may be saved to the next
 */
public record Phase(
        Kind kind, long first, long last, Work work, double weight, long multiple, long most, long savePeriod) {
    /** A slice of this size can be indexed with an {@code int}. */
    private static final long USUAL_MOST = 1 << 30;

    /** What ends a phase. */
    public enum Kind {
        /** A number of steps. */
        STEPS,
        /** The app, or else a number of steps. */
        UNTIL,
        /** The end of a range. */
        RANGE
    }

    /** One slice of a range. */
    @FunctionalInterface
    public interface Slice {
        /** Does the work for {@code count} numbers. {@code from}, the first of them, is unsigned. */
        void run(long from, long count) throws IOException;
    }

    /** One step of a phase that ends when the app says so. */
    @FunctionalInterface
    public interface Iteration {
        /** Runs the step with this number, counted from 0, and returns whether the phase is done. */
        boolean run(long step) throws IOException;
    }

    /** What Baton calls for a step or a slice. */
    @FunctionalInterface
    public interface Work {
        /** Returns whether the phase ends early. */
        boolean run(long from, long count) throws IOException;
    }

    /** Refuses settings that make no sense, naming them. */
    public Phase {
        require(weight >= 0 && Double.isFinite(weight), "weight must be a number from 0 up, not " + weight);
        require(multiple >= 1, "multipleOf must be at least 1, not " + multiple);
        require(most >= 1, "atMost must be at least 1, not " + most);
        require(
                kind == Kind.RANGE || (most == 1 && multiple == 1),
                "multipleOf and atMost are for a range, not for steps");
        require(multiple <= most, "no slice can be a multiple of " + multiple + " and at most " + most);
        require(savePeriod >= 1, "saveEvery must be at least 1, not " + savePeriod);

        require(kind != Kind.RANGE || savePeriod == 1, "saveEvery is for steps: give a range multipleOf");
        require(
                kind != Kind.RANGE || Long.compareUnsigned(first, last) <= 0,
                "a range's first number, " + Long.toUnsignedString(first) + ", is above its last, "
                        + Long.toUnsignedString(last) + " (both are unsigned)");
    }

    private static void require(boolean valid, String problem) {
        if (!valid) {
            throw new IllegalArgumentException(problem);
        }
    }

    /** A fixed number of steps. */
    public static Phase steps(long count, Job.Step step) {
        return counted(Kind.STEPS, count, (number, one) -> {
            step.run(number);
            return false;
        });
    }

    /**
     * Steps until one returns true, but no more than {@code mostSteps}. Its progress is the share of those, or what the
     * app gives to {@link Job#progress(double)} for this phase if that is more.
     */
    public static Phase until(long mostSteps, Iteration step) {
        return counted(Kind.UNTIL, mostSteps, (number, one) -> step.run(number));
    }

    private static Phase counted(Kind kind, long count, Work work) {
        require(count >= 0, "a loop cannot have " + count + " steps");
        return new Phase(kind, 0, count - 1, work, 1, 1, 1, 1);
    }

    /**
     * Every number from {@code first} to {@code last}, both included and both unsigned, in slices that Baton sizes for
     * the device. The sizes differ from run to run, so the result must not depend on them.
     */
    public static Phase range(long first, long last, Slice slice) {
        Work work = (from, count) -> {
            slice.run(from, count);
            return false;
        };
        return new Phase(Kind.RANGE, first, last, work, 1, 1, USUAL_MOST, 1);
    }

    /** Sets how long it takes beside the other phases, for the progress bar. The default is 1. */
    public Phase weight(double share) {
        return new Phase(kind, first, last, work, share, multiple, most, savePeriod);
    }

    /** Makes every slice but the last a multiple of this. It may differ from one start to the next. */
    public Phase multipleOf(long numbers) {
        long newMost = most == USUAL_MOST ? Math.max(most, numbers) : most;
        return new Phase(kind, first, last, work, weight, numbers, newMost, savePeriod);
    }

    /** Bounds a slice. The default is 2<sup>30</sup>. It may differ from one start to the next. */
    public Phase atMost(long numbers) {
        return new Phase(kind, first, last, work, weight, multiple, numbers, savePeriod);
    }

    /**
     * Has the state checked and saved only after a multiple of this many steps. A phase made with {@link #until} runs on to
     * such a step. Steps that a fixed count leaves after the last multiple are not checked.
     */
    public Phase saveEvery(long steps) {
        return new Phase(kind, first, last, work, weight, multiple, most, steps);
    }
}
