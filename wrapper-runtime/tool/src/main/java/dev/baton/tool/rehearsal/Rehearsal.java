package dev.baton.tool.rehearsal;

import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import dev.baton.testkit.Exit;
import dev.baton.testkit.Exit.Verdict;
import dev.baton.testkit.Place;
import dev.baton.testkit.Report;
import dev.baton.wrapper.kernel.KernelTask;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/** Runs a job unbroken, then interrupted, then moved between devices, and compares the results. */
public final class Rehearsal {
    static final String MISSING = "missing";

    /** With no progress to go by, a job must have run this long for an interruption to test anything. */
    private static final double LEAST_SECONDS = 0.25;

    /**
     * One interruption.
     *
     * @param lostSeconds the work that had to be done again
     */
    public record Event(String action, double progress, double lostSeconds) {}

    /**
     * What was found. The sizes are measured peaks, in bytes.
     *
     * @param problems each way in which the job is not safe to deploy
     * @param notes what could not be tried
     */
    public record Findings(
            List<String> problems,
            List<String> notes,
            List<Event> events,
            Map<String, String> outputs,
            double seconds,
            double cpuShare,
            long memory,
            long disk) {}

    private final Workunit workunit;
    private final Path work;
    private final List<Place> places;
    private final Platform platform;
    private final Clock clock;
    private final Consumer<String> narrator;
    private final List<String> problems = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final List<Event> events = new ArrayList<>();
    private Map<String, String> expected = Map.of();
    private double seconds;
    private long disk;
    private boolean steadyProgress;

    public Rehearsal(
            Workunit workunit,
            Path work,
            List<Place> places,
            Platform platform,
            Clock clock,
            Consumer<String> narrator) {
        this.workunit = workunit;
        this.work = work;
        this.places = places;
        this.platform = platform;
        this.clock = clock;
        this.narrator = narrator;
    }

    public Findings run() throws IOException {
        double cpu;
        long memory;
        narrator.accept("Running unbroken on " + places.get(0).name());
        try (Trial trial = trial("unbroken")) {
            trial.client.set("checkpoint_period", 60);
            trial.start(places.get(0));
            boolean succeeded = finish(trial, "unbroken");
            expected = succeeded ? trial.results() : Map.of();
            seconds = trial.seconds();
            cpu = trial.client.report().cpu();
            memory = trial.memory();
            steadyProgress = trial.client.reports().stream()
                            .mapToDouble(Report::fraction)
                            .distinct()
                            .count()
                    > 4;
            if (succeeded && expected.isEmpty()) {
                problems.add("the job wrote no output: name one with --output");
            }
        }
        expected.forEach((name, checksum) ->
                problems.addAll(checksum.equals(MISSING) ? List.of("the job did not write " + name) : List.of()));
        if (problems.isEmpty()) {
            interruptAndMove();
        }
        return new Findings(problems, notes, events, expected, seconds, cpu / seconds, memory, disk);
    }

    private void interruptAndMove() throws IOException {
        narrator.accept("Running with a suspension, a quit, a kill and a TERM");
        interrupt();
        if (places.size() > 1) {
            narrator.accept("Running with a move to " + places.get(1).name());
            move();
            narrator.accept("Running with a move there and back");
            moveThereAndBack();
        } else {
            notes.add("a change of device was not tried: this computer has only one");
        }
        if (events.stream().allMatch(event -> event.action().equals("suspend"))) {
            problems.add(
                    "the job ended before it could be stopped and started again, so nothing was tested: give it more work");
        }
    }

    private Trial trial(String name) throws IOException {
        return new Trial(workunit, work.resolve(name), platform, clock);
    }

    /** A run that saves often, and whose scratch buffers hold junk. */
    private Trial startToBreak(String name) throws IOException {
        Trial trial = trial(name);
        trial.client
                .set("checkpoint_period", Text.fixed(Math.min(60, Math.max(0.05, seconds / 12)), 3))
                .environment(KernelTask.POISON, "1");
        trial.start(places.get(0));
        return trial;
    }

    private void interrupt() throws IOException {
        try (Trial trial = startToBreak("interrupted")) {
            if (reach(trial, 0.15, "suspend")) {
                events.add(new Event("suspend", trial.client.report().fraction(), 0));
                trial.suspendBriefly();
            }
            List<String> tried = new ArrayList<>();
            List<Trial.Stop> stops = trial.stops();
            for (int i = 0; i < stops.size(); i++) {
                String name = stops.get(i).toString();
                if (restart(trial, 0.3 + 0.2 * i, stops.get(i), name, places.get(0))) {
                    tried.add(name);
                }
            }
            finishAndCompare(trial, "interrupted");
            for (int i = 0; i < tried.size(); i++) {
                Interruption stop = trial.interruptions().get(i);
                events.add(new Event(tried.get(i), stop.progress(), stop.lostSeconds(seconds)));
            }
        }
    }

    private void move() throws IOException {
        try (Trial trial = startToBreak("moved")) {
            boolean moved = restart(trial, 0.4, Trial.Stop.QUIT, "move", places.get(1));
            // A job that waits for its old device is not given it, and in the end goes on without.
            while (moved && trial.waitsForItsDevice()) {
                trial.start(places.get(1));
            }
            boolean succeeded = finishAndCompare(trial, "moved");
            if (moved) {
                Interruption move = trial.interruptions().get(0);
                events.add(new Event(
                        move.startedOver() ? "move, starting over" : "move",
                        move.progress(),
                        move.lostSeconds(seconds)));
                if (succeeded && move.lostEverything() && !trial.isDeviceBound(move)) {
                    problems.add(
                            "the job lost all its work in the move at " + Math.round(100 * move.progress())
                                    + "%, and is not device-bound: it must save sooner and resume on any device, or be declared device-bound");
                }
            }
        }
    }

    /** The job goes to the other device late, and only for a short while, so that its first work is still ahead. */
    private void moveThereAndBack() throws IOException {
        String name = "move there and back";
        try (Trial trial = startToBreak("returned")) {
            boolean back = false;
            double secondsAway = 0;
            if (restart(trial, 0.5, Trial.Stop.QUIT, name, places.get(1))) {
                double left = trial.seconds();
                trial.runUntil(() -> trial.hasAdvanced()
                        || (!steadyProgress && trial.sinceFirstReport() >= Math.max(LEAST_SECONDS, seconds / 10)));
                secondsAway = trial.seconds() - left;
                if (!trial.client.running() && trial.waitsForItsDevice()) {
                    secondsAway = 0;
                    trial.start(places.get(0));
                    back = true;
                } else {
                    back = restart(trial, 0, Trial.Stop.QUIT, "move back", places.get(0));
                }
            }
            finishAndCompare(trial, "returned");
            if (back) {
                List<Interruption> legs = trial.interruptions();
                Interruption out = legs.get(0);
                double lost = legs.get(legs.size() - 1).tookUpWork()
                        ? out.unsavedSeconds() + secondsAway
                        : legs.stream()
                                .mapToDouble(leg -> leg.lostSeconds(seconds))
                                .sum();
                events.add(new Event(name, out.progress(), lost));
            }
        }
    }

    /** Lets the job get this far. Returns false, with a note, if it ends first. */
    private boolean reach(Trial trial, double share, String action) {
        // The clock also counts start-ups, in which an interruption tests little, so it is the second choice.
        boolean reached = trial.runUntil(() -> trial.client.report().fraction() >= share
                        || (!steadyProgress
                                && trial.sinceFirstReport() >= LEAST_SECONDS
                                && trial.client.report().fraction() == 0
                                && trial.seconds() >= share * seconds))
                && trial.client.report().fraction() < 1;
        if (!reached) {
            noteTooShort(action);
        }
        return reached;
    }

    /** Stops the job once it has got this far, and starts it again. Returns false if it ended by itself first. */
    private boolean restart(Trial trial, double share, Trial.Stop how, String action, Place next) throws IOException {
        if (!reach(trial, share, action)) {
            return false;
        }
        Verdict verdict = trial.stop(how);
        boolean again = verdict == Verdict.RESTART || verdict == Verdict.POSTPONED;
        boolean midway = again && trial.client.report().fraction() < 1;
        if (midway) {
            trial.recordInterruption();
        } else if (verdict != Verdict.ERROR) {
            noteTooShort(action);
        }
        if (again) {
            trial.start(next);
        }
        return midway;
    }

    private void noteTooShort(String action) {
        notes.add("the job ended before its " + action + " could be tried: give it more work");
    }

    private boolean finish(Trial trial, String run) {
        trial.runUntil(() -> false);
        disk = Math.max(disk, trial.disk());
        Exit exit = trial.client.awaitExit();
        if (exit.verdict() != Verdict.SUCCESS) {
            List<String> log = trial.client.log().lines().toList();
            problems.add("the " + run + " run ended in " + exit.verdict().name().toLowerCase(Locale.ROOT)
                    + ", with status "
                    + exit.status() + ":"
                    + trial.client.complaint().map(text -> " " + text).orElse("") + "\n"
                    + String.join("\n", log.subList(Math.max(0, log.size() - 20), log.size())));
        }
        return exit.verdict() == Verdict.SUCCESS;
    }

    private boolean finishAndCompare(Trial trial, String run) throws IOException {
        if (!finish(trial, run)) {
            return false;
        }
        Map<String, String> found = trial.results();
        expected.forEach((name, checksum) -> {
            if (!checksum.equals(found.get(name))) {
                problems.add(name + " differs after the " + run + " run: " + found.getOrDefault(name, MISSING)
                        + ", but unbroken " + checksum
                        + (run.equals("interrupted") ? "" : " (floating-point results can differ between devices)"));
            }
        });
        return true;
    }
}
