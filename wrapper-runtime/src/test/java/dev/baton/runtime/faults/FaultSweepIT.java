package dev.baton.runtime.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.io.Durable;
import dev.baton.testkit.Exit;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Makes each file call of a start fail in turn. Every job must end with the right results, at once or at its next start.
 * {@code -Dbaton.sweep=all} tries every call; a number gives each job one fault, at that many calls, as {@code -Dbaton.seed} chooses.
 * {@code -Dbaton.cases="MIXED EIO"}, {@code -Dbaton.from} and {@code -Dbaton.to} narrow the full sweep.
 */
class FaultSweepIT {
    private static final String SWEEP = System.getProperty("baton.sweep", "3");
    private static final long SEED = Long.getLong("baton.seed", 1);
    private static final int STEPS = 20;

    @TempDir
    Path directory;

    /** Each is tried at the calls that can meet it: EIO at all, a kill where a file changes, ENOSPC where space is needed, EMFILE at each open. */
    enum Fault {
        KILL("kill"),
        ENOSPC("28"),
        EIO("5"),
        EMFILE("24");

        private final String code;

        Fault(String code) {
            this.code = code;
        }
    }

    enum Kind {
        /** Unzip, two process tasks, a kernel task and zip. */
        MIXED,
        /** A packaged linked app. */
        LINKED,
        /** A process task that refuses its new GPU, and starts over. */
        START_OVER,
        /** A device-bound linked app that sets one device's work aside, and takes up another's. */
        TAKE_UP
    }

    static Stream<Object[]> cases() {
        Pattern wanted = Pattern.compile(System.getProperty("baton.cases", ""));
        return Stream.of(Kind.values())
                .flatMap(kind -> Stream.of(Fault.values()).map(fault -> new Object[] {kind, fault}))
                .filter(pair -> SWEEP.equals("all")
                        || (((Kind) pair[0]).ordinal() + SEED) % Fault.values().length == ((Fault) pair[1]).ordinal())
                .filter(pair -> wanted.matcher(pair[0] + " " + pair[1]).find());
    }

    @ParameterizedTest
    @MethodSource("cases")
    void everyRunEndsRight(Kind kind, Fault fault) throws IOException {
        int calls = run(kind, fault, 0).calls().size();
        assertThat(calls).as("calls that were traced").isGreaterThan(10);
        Random random = new Random(SEED * 31 + 4L * kind.ordinal() + fault.ordinal());
        Map<String, Integer> counts = new TreeMap<>();
        List<String> wrong = new ArrayList<>();
        for (int at : chosen(calls, random)) {
            try {
                Run run = run(kind, fault, at);
                // Timers make some calls, so a run can have fewer than the first had.
                counts.merge(
                        run.calls().size() < at
                                ? "not reached"
                                : run.starts() == 1 ? "right at once" : "right after a restart",
                        1,
                        Integer::sum);
            } catch (AssertionError e) {
                wrong.add(e.getMessage());
                System.out.println("WRONG: " + e.getMessage());
            }
        }
        System.out.println(
                "fault sweep: " + kind + ", " + fault + ": " + calls + " calls, " + counts + ", wrong " + wrong.size());
        assertThat(wrong).isEmpty();
    }

    private static int[] chosen(int calls, Random random) {
        return (SWEEP.equals("all")
                        ? IntStream.rangeClosed(
                                Integer.getInteger("baton.from", 1),
                                Math.min(calls, Integer.getInteger("baton.to", calls)))
                        : random.ints(Integer.parseInt(SWEEP), 1, calls + 1))
                .toArray();
    }

    private record Run(List<String> calls, int starts) {}

    private Run run(Kind kind, Fault fault, int at) throws IOException {
        Path data = directory.toRealPath().resolve("data");
        Path calls = directory.resolve("calls");
        Path trace = directory.resolve("trace");
        for (Path old : List.of(data, calls, trace)) {
            Durable.deleteTree(old);
        }
        Path program = kind == Kind.MIXED || kind == Kind.START_OVER ? Programs.WRAPPER : Programs.app();
        try (var client = StandInClient.forProgram(data, Programs.tool("fail_call"), program.toString())) {
            var files = new Workunit(client.slot(), client.project());
            client.set("no_priority_change", 1).set("checkpoint_period", 1000).environment("TRACE", trace.toString());
            client.environment("POCL_CACHE_DIR", Programs.DRIVER_CACHE.toString())
                    .environment("OCL_ICD_VENDORS", "pocl.icd");
            prepare(kind, client, files, data);
            client.environment("FAIL_WITH", fault.code).environment("FAIL_AT", String.valueOf(at));
            client.environment("FAIL_BELOW", data.toString()).environment("FAIL_LOG", calls.toString());
            try {
                boolean again = Set.of(Exit.Verdict.RESTART, Exit.Verdict.POSTPONED)
                        .contains(client.start().awaitExit().verdict());
                (again && at > 0 ? client.environment("FAIL_WITH", "").start() : client).awaitSuccess();
                check(kind, client, files);
                return new Run(Files.readAllLines(calls), again ? 2 : 1);
            } catch (AssertionError | IOException e) {
                List<String> made = Files.readAllLines(calls);
                throw new AssertionError(
                        kind + ", " + fault + " at call " + at + ", " + made.get(made.size() - 1) + ": " + e + "\n"
                                + client.log(),
                        e);
            }
        }
    }

    /** Sets the job up, with any earlier starts that it needs. Those are run once, and their files copied for the other runs. */
    private void prepare(Kind kind, StandInClient client, Workunit files, Path data) throws IOException {
        client.moveTo(Place.pocl("basic"))
                .environment("STEPS", String.valueOf(STEPS))
                .environment("STEP_NANOS", "0");
        if (kind == Kind.START_OVER) {
            // With no driver to ask, a GPU is known by its number, and the sweep is several times quicker.
            client.moveTo(gpu(1))
                    .environment(
                            "OCL_ICD_VENDORS",
                            Files.createDirectories(directory.resolve("no drivers"))
                                    .toString());
            Files.writeString(directory.resolve("trace"), "");
        } else if (kind == Kind.TAKE_UP) {
            client.environment("DEVICE_BOUND", "1").environment("SILENT", "1");
        }
        Path prepared = directory.resolve("prepared");
        if (Files.exists(prepared)) {
            Programs.run("cp", "-aT", prepared, data);
            return;
        }
        switch (kind) {
            case MIXED -> {
                // The linked app's faults cover compiling. This job, which is longer, finds its kernel in the cache.
                files.setUpMixed(2, 0, STEPS, 1);
                client.start().awaitSuccess();
                Files.move(files.project().resolve("baton_kernels"), directory.resolve("kernels"));
                Durable.deleteTree(data);
                Files.move(
                        directory.resolve("kernels"),
                        Files.createDirectories(files.project()).resolve("baton_kernels"));
                Files.createDirectories(files.slot());
                files.setUpMixed(2, 0, STEPS, 1);
            }
            case LINKED -> files.setUpLinked();
            case START_OVER -> {
                files.setUpBound();
                Files.delete(directory.resolve("trace"));
                client.moveTo(gpu(0)).start().awaitProgress(0.4).quit();
                client.moveTo(gpu(1));
            }
            case TAKE_UP -> {
                files.setUpLinked();
                client.environment("STOP_AT", "8").start().awaitExit();
                client.moveTo(Place.pocl("pthread"))
                        .environment("STOP_AT", "9")
                        .start()
                        .awaitExit();
                client.moveTo(Place.pocl("basic")).environment("STOP_AT", "");
            }
        }
        Files.deleteIfExists(files.slot().resolve("stderr.txt"));
        Programs.run("cp", "-aT", data, prepared);
    }

    private static Place gpu(int number) {
        return new Place(
                "GPU " + number, Map.of("gpu_type", "ATI", "gpu_device_num", String.valueOf(number)), Map.of());
    }

    private static void check(Kind kind, StandInClient client, Workunit files) throws IOException {
        switch (kind) {
            case MIXED -> files.checkMixed(2, STEPS);
            case START_OVER -> files.checkBound(1);
            case LINKED -> files.checkLinked(STEPS, "any device");
            case TAKE_UP -> files.checkLinked(STEPS, "basic");
        }
        if (kind == Kind.LINKED) {
            assertThat(client.messages()).contains("<variety>note</variety>\nbegun");
        } else if (kind == Kind.TAKE_UP) {
            assertThat(client.log()).doesNotContain("starting over");
        }
    }
}
