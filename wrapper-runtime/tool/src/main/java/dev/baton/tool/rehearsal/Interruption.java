package dev.baton.tool.rehearsal;

import dev.baton.testkit.Report;
import java.util.List;
import java.util.OptionalDouble;

/**
 * A stop of a job, and what the start after it showed.
 *
 * @param progress what the job had last reported
 * @param unsavedSeconds how long it had run since the last checkpoint that it reported
 * @param checkpointed whether it had reported any
 * @param reports the status messages of the next start
 * @param log what the next start logged
 */
record Interruption(double progress, double unsavedSeconds, boolean checkpointed, List<Report> reports, String log) {
    boolean startedOver() {
        return restartLineHas("starting over");
    }

    boolean tookUpWork() {
        return restartLineHas("taking up");
    }

    /** Whether the app itself says that its state cannot move. */
    boolean declaredBound() {
        return restartLineHas("device-bound");
    }

    private boolean restartLineHas(String text) {
        return log.lines().anyMatch(line -> line.contains("restart: ") && line.contains(text));
    }

    /** The progress from which the job went on, if it showed any. A client takes 0 for "not known yet". */
    private OptionalDouble resumedFrom() {
        return progress == 0
                ? OptionalDouble.empty()
                : reports.stream()
                        .mapToDouble(Report::fraction)
                        .filter(fraction -> fraction > 0 && fraction < 1)
                        .min();
    }

    /** The work that had to be done again, for a job whose whole run takes this long. */
    double lostSeconds(double wholeSeconds) {
        if (startedOver()) {
            return Math.max(unsavedSeconds, progress * wholeSeconds);
        }
        OptionalDouble resumed = resumedFrom();
        return resumed.isPresent() ? Math.max(0, progress - resumed.getAsDouble()) * wholeSeconds : unsavedSeconds;
    }

    /** A job that saves at any steady pace, and has saved once, goes on from at least half of where it was. */
    boolean lostEverything() {
        OptionalDouble resumed = resumedFrom();
        return startedOver() || (resumed.isPresent() ? resumed.getAsDouble() < progress / 2 : !checkpointed);
    }
}
