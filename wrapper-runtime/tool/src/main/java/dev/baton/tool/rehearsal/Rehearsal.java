package dev.baton.tool.rehearsal;

import dev.baton.engine.io.Text;
import dev.baton.testkit.Exit;
import dev.baton.testkit.Place;
import dev.baton.testkit.Report;
import dev.baton.testkit.StandInClient;
import dev.baton.wrapper.kernel.KernelTask;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Runs a job unbroken, then interrupted, then moved to another device, and compares the results. */
public final class Rehearsal {
    static final String MISSING = "missing";

    /**
     * One interruption.
     *
     * @param lostSeconds the running time since the last checkpoint that the job reported; all of it if it started over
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

    private final Subject subject;
    private final Path work;
    private final List<Place> places;
    private final Consumer<String> narrator;
    private final List<String> problems = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final List<Event> events = new ArrayList<>();
    private Map<String, String> expected = Map.of();
    private double seconds;
    private long disk;
    private boolean steadyProgress;

    public Rehearsal(Subject subject, Path work, List<Place> places, Consumer<String> narrator) {
        this.subject = subject;
        this.work = work;
        this.places = places;
        this.narrator = narrator;
    }

    public Findings run() throws IOException {
        double cpu;
        long memory;
        narrator.accept("Running unbroken on " + places.get(0).name());
        try (Trial trial = new Trial(subject, work.resolve("unbroken"), places.get(0))) {
            trial.client.set("checkpoint_period", 60);
            trial.start();
            boolean succeeded = finish(trial, "the unbroken run");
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
            narrator.accept("Running with a suspension, a quit and a kill");
            interrupted("interrupted", List.of("suspend", "quit", "kill"));
            if (places.size() > 1) {
                narrator.accept("Running with a move to " + places.get(1).name());
                interrupted("moved", List.of("move"));
            } else {
                notes.add("a change of device was not tried: this computer has only one");
            }
        }
        return new Findings(problems, notes, events, expected, seconds, cpu / seconds, memory, disk);
    }

    private void interrupted(String name, List<String> actions) throws IOException {
        try (Trial trial = new Trial(subject, work.resolve(name), places.get(0))) {
            trial.client
                    .set("checkpoint_period", Text.fixed(Math.min(60, Math.max(0.05, seconds / 12)), 3))
                    .environment(KernelTask.POISON, "1");
            trial.start();
            for (int i = 0; i < actions.size(); i++) {
                double share = (i + 1.0) / (actions.size() + 1.5);
                // The clock also counts start-ups, in which an interruption tests little, so it is the second choice.
                boolean running = trial.runUntil(() -> trial.client.report().fraction() >= share
                        || (!steadyProgress
                                && trial.client.report().fraction() == 0
                                && trial.seconds() >= share * seconds));
                if (!running || !interrupt(trial, actions.get(i))) {
                    notes.add("the job ended before its " + actions.get(i) + " could be tried: give it more work");
                }
            }
            if (finish(trial, "the " + name + " run")) {
                compare(trial.results(), name);
            }
            if (name.equals("moved")
                    && trial.client.log().contains("starting over")
                    && events.get(events.size() - 1).action().equals("move")) {
                Event move = events.remove(events.size() - 1);
                events.add(new Event("move, starting over", move.progress(), move.progress() * seconds));
            }
        }
    }

    /** Returns false if the job ended by itself first. */
    private boolean interrupt(Trial trial, String action) throws IOException {
        StandInClient client = trial.client;
        double progress = client.report().fraction();
        if (action.equals("suspend")) {
            client.suspend();
            LockSupport.parkNanos(500_000_000);
            client.resume();
            events.add(new Event(action, progress, 0));
            return true;
        }
        Exit exit = action.equals("kill") ? client.kill() : client.quit();
        trial.look();
        if (exit.verdict() != Exit.Verdict.RESTART) {
            return false;
        }
        events.add(new Event(action, progress, trial.sinceCheckpoint()));
        client.moveTo(places.get(action.equals("move") ? 1 : 0));
        trial.start();
        return true;
    }

    private boolean finish(Trial trial, String run) {
        trial.runUntil(() -> false);
        disk = Math.max(disk, trial.disk());
        Exit exit = trial.client.awaitExit();
        if (exit.verdict() != Exit.Verdict.SUCCESS) {
            List<String> log = trial.client.log().lines().toList();
            problems.add(run + " ended in " + exit.verdict().name().toLowerCase(Locale.ROOT) + ", with status "
                    + exit.status() + ":\n" + String.join("\n", log.subList(Math.max(0, log.size() - 20), log.size())));
        }
        return exit.verdict() == Exit.Verdict.SUCCESS;
    }

    private void compare(Map<String, String> found, String run) {
        expected.forEach((name, checksum) -> {
            if (!checksum.equals(found.get(name))) {
                problems.add(name + " differs after the " + run + " run: " + found.getOrDefault(name, MISSING)
                        + ", but unbroken " + checksum
                        + (run.equals("moved") ? " (floating-point results can differ between devices)" : ""));
            }
        });
    }
}
