package dev.baton.tool.rehearsal;

import dev.baton.testkit.Report;
import java.util.List;

/**
 * How the unbroken run's progress rose. It need not rise evenly, or come near 1: a solver that converges early shows
 * only the share of its most steps.
 *
 * @param seconds how long the run took
 * @param fractions each progress that it reported on the way, in rising order
 */
record Pace(double seconds, List<Double> fractions) {
    private static final int LEAST_FRACTIONS = 3;

    static Pace of(double seconds, List<Report> reports) {
        return new Pace(
                seconds,
                reports.stream()
                        .map(Report::fraction)
                        .filter(fraction -> fraction > 0 && fraction < 1)
                        .distinct()
                        .sorted()
                        .toList());
    }

    /** Whether the progress says how far the job is. */
    boolean steady() {
        return fractions.size() >= LEAST_FRACTIONS;
    }

    /** The progress at which the job is this far through its work. */
    double progressAt(double share) {
        return steady() && share > 0 ? fractions.get((int) (share * (fractions.size() - 1))) : share;
    }

    /** How long progress from 0 to 1 would take. */
    double wholeSeconds() {
        // The run ended about one report after its last.
        int count = fractions.size();
        return steady() ? seconds / Math.min(1, fractions.get(count - 1) * (count + 1) / count) : seconds;
    }
}
