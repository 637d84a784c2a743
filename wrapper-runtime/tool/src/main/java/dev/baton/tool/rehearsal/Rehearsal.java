package dev.baton.tool.rehearsal;

import dev.baton.engine.device.ReversedThreads;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import dev.baton.testkit.Exit;
import dev.baton.testkit.Exit.Verdict;
import dev.baton.testkit.Place;
import dev.baton.tool.compare.Rules;
import dev.baton.wrapper.kernel.KernelTask;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Runs a job unbroken, then interrupted, moved between devices and with its threads in other orders, and compares the results. */
public final class Rehearsal {
    /** More threads than cores still interrupt each other. */
    private static final int THREADS =
            Math.min(8, Math.max(4, Runtime.getRuntime().availableProcessors()));

    /** With no progress to go by, a job must have run this long for an interruption to test anything. */
    private static final double LEAST_SECONDS = 0.25;

    /**
     * One interruption.
     *
     * @param lostSeconds the work that had to be done again
     */
    public record Event(String action, double progress, double lostSeconds) {}

    /**
     * What was found.
     *
     * @param problems each way in which the job is not safe to deploy
     * @param notes what could not be tried
     * @param outputs the size of each that was compared
     * @param exact whether they all had to be identical
     */
    public record Findings(
            List<String> problems,
            List<String> notes,
            List<Event> events,
            Map<String, String> outputs,
            boolean exact,
            Measurements measurements) {}

    private final Workunit workunit;
    private final Path work;
    private final List<Place> places;
    private final Platform platform;
    private final Clock clock;
    private final Consumer<String> narrator;
    private final List<String> problems = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final List<Event> events = new ArrayList<>();
    private final Set<String> unstable = new HashSet<>();
    private Reference reference = new Reference(Rules.EXACT, Map.of());
    private Pace pace = new Pace(0, List.of());
    private long disk;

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

    /** {@code commandLine} is the workunit's, for the record. */
    public Findings run(String commandLine) throws IOException {
        Place home = places.get(0);
        narrator.accept("Running unbroken on " + home.name());
        try (Trial first = trial("unbroken")) {
            Rules rules = first.results.rules();
            first.client.set("checkpoint_period", 60);
            first.start(home);
            if (finish(first, "unbroken")) {
                reference = new Reference(rules, first.results.files());
                problems.addAll(reference.problems());
            }
            pace = Pace.of(first.seconds(), first.client.reports());
            if (problems.isEmpty()) {
                interruptAndMove();
                if (first.compiledOpenCl()) {
                    reorder();
                }
            }
            Measurements measured = new Measurements(
                    home.name(),
                    onGpu(),
                    pace.seconds(),
                    first.cpuShare(),
                    first.memory(),
                    disk,
                    first.deviceMemory(),
                    commandLine);
            return new Findings(problems, notes, events, reference.sizes(), rules.equals(Rules.EXACT), measured);
        }
    }

    private boolean onGpu() {
        return places.get(0).initData().containsKey("gpu_type");
    }

    /** On a CPU the other runs have one core, where work items always run in the same order, and never at once. */
    private void reorder() throws IOException {
        narrator.accept("Running with the work items in reverse order");
        try (Trial trial = trial("reversed")) {
            trial.client.environment(ReversedThreads.VARIABLE, "1");
            checkOrder(trial, "reversed", "when work items run in reverse order");
        }
        if (!onGpu()) {
            narrator.accept("Running on " + THREADS + " threads at once");
            try (Trial trial = trial("parallel")) {
                trial.client.set("ncpus", THREADS).environment("POCL_MAX_PTHREAD_COUNT", String.valueOf(THREADS));
                checkOrder(trial, "parallel", "on " + THREADS + " threads");
            }
            if (Runtime.getRuntime().availableProcessors() == 1) {
                notes.add("with one core no two threads ran at the same moment, so a missing atomic may go unseen");
            }
        }
    }

    private void checkOrder(Trial trial, String run, String when) throws IOException {
        trial.client.set("checkpoint_period", 60);
        trial.start(places.get(0));
        if (finish(trial, run)) {
            reference.differences(trial.results.files()).forEach((name, where) -> {
                // One that has differed in the usual order too tells nothing about the order.
                if (unstable.add(name)) {
                    problems.add(name + " depends on the order of the threads, so GPUs will disagree on it. It differs "
                            + when + ": " + where + ". Use hits or atomics on whole numbers, or give it a rule in "
                            + Rules.FILE);
                }
            });
        }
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
                .set("checkpoint_period", Text.fixed(Math.min(60, Math.max(0.05, pace.seconds() / 12)), 3))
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
                events.add(new Event(tried.get(i), stop.progress(), stop.lostSeconds(pace.wholeSeconds())));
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
                        move.lostSeconds(pace.wholeSeconds())));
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
                        || (!pace.steady()
                                && trial.sinceFirstReport() >= Math.max(LEAST_SECONDS, pace.seconds() / 10)));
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
                                .mapToDouble(leg -> leg.lostSeconds(pace.wholeSeconds()))
                                .sum();
                events.add(new Event(name, out.progress(), lost));
            }
        }
    }

    /** Lets the job get this far. Returns false, with a note, if it ends first. */
    private boolean reach(Trial trial, double share, String action) {
        // The clock also counts start-ups, in which an interruption tests little, so it is the second choice.
        boolean reached = trial.runUntil(() -> trial.client.report().fraction() >= pace.progressAt(share)
                        || (!pace.steady()
                                && trial.sinceFirstReport() >= LEAST_SECONDS
                                && trial.client.report().fraction() == 0
                                && trial.seconds() >= share * pace.seconds()))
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
        boolean moved = !run.equals("interrupted");
        String hint = moved
                ? " (if rounding differs between devices, give a tolerance in " + Rules.FILE + ")"
                : onGpu() ? " (on a GPU, the order of the threads can be the cause too)" : "";
        reference.differences(trial.results.files()).forEach((name, where) -> {
            problems.add(name + " differs after the " + run + " run: " + where + hint);
            if (!moved) {
                unstable.add(name);
            }
        });
        return true;
    }
}
