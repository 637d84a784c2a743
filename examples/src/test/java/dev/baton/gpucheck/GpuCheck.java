package dev.baton.gpucheck;

import dev.baton.Api;
import dev.baton.device.DeviceInfo;
import dev.baton.device.DeviceRule;
import dev.baton.engine.device.Inventory;
import dev.baton.examples.Example1MonteCarlo;
import dev.baton.examples.Example2NBody;
import dev.baton.examples.Example3Sieve;
import dev.baton.examples.Example4Pendulums;
import dev.baton.examples.Example5Search;
import dev.baton.examples.Example6Solver;
import dev.baton.examples.References;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The program in the bundle that {@code scripts/gpu-check} makes. Arguments: the bundle, a scratch folder, a card. */
public final class GpuCheck {
    private static final int SECONDS = 6;
    private static final int SAVED_BODIES = 4 << 20;
    private static final long SLICE = 65_536;
    private static final long SLICES = 20_000;
    private static final int SEGMENTS = 30_000;
    private static final int SEGMENT = 2000;
    private static final String SIEVE = "--segments " + SEGMENTS + " --size " + SEGMENT;

    private final Path bundle;
    private final Path scratch;
    private final String primes = References.primes(SEGMENTS, SEGMENT);
    private final float[] nBody = References.bodies(1024, 200);
    private final float[] pendulums = References.pendulums(1024, 10_000);
    private final String seeds = References.seeds(1000, 16);
    private int failures;

    /** Something to try. It returns what to print, or throws. */
    private interface Trial {
        String run() throws Exception;
    }

    private interface Output {
        boolean right(StandInClient client) throws IOException;
    }

    private interface Meter {
        Measure.Result run(String what, int bodies) throws Exception;
    }

    private GpuCheck(Path bundle, Path scratch) {
        this.bundle = bundle;
        this.scratch = scratch;
    }

    public static void main(String[] args) {
        Inventory inventory = Inventory.of(List.of(Api.values()));
        inventory.faults().forEach(System.out::println);
        List<List<DeviceInfo>> cards = DeviceRule.cards(inventory.devices());
        cards.forEach(card -> System.out.println("Device " + cards.indexOf(card) + ": " + card));
        String number = args.length > 2 ? args[2] : "0";
        if (!number.matches("\\d{1,4}") || Integer.parseInt(number) >= cards.size()) {
            System.out.println("FAILED: neither CUDA nor OpenCL has a device " + number + ".");
            System.exit(2);
        }
        System.exit(new GpuCheck(Path.of(args[0]), Path.of(args[1])).check(cards.get(Integer.parseInt(number))));
    }

    private int check(List<DeviceInfo> card) {
        long began = System.nanoTime();
        boolean gpu = card.get(0).gpu();
        Optional<DeviceInfo> cuda =
                card.stream().filter(view -> view.api() == Api.CUDA).findFirst();
        String scope = cuda.isPresent() ? "" : "NO CUDA was found on this device, so nothing here tests CUDA.\n";
        scope += gpu ? "" : "It is NOT A GPU: the kernels run on the CPU, and count towards the host's share.\n";
        System.out.print(scope);

        List<Place> places = gpu
                ? card.stream()
                        .map(view -> place(view, cuda.orElse(view).index()))
                        .toList()
                : Place.available().stream()
                        .filter(place -> place.initData().isEmpty())
                        .toList();
        System.out.println("\nResults against the CPU references");
        print(
                "Monte Carlo, with no device",
                () -> example(
                        Example1MonteCarlo.class,
                        "--batches 100 --samples 100000",
                        Place.CPU,
                        client -> client.read("pi.txt").startsWith(References.hits(100, 100_000) + " ")));
        places.forEach(this::examples);
        for (Place from : places) {
            places.stream()
                    .filter(to -> places.size() == 1 || !to.equals(from))
                    .forEach(to -> print("Restart from " + from.name() + " on " + to.name(), () -> restart(from, to)));
        }

        if (cuda.isPresent()) {
            // Where the card has no OpenCL, a CPU device gives the results to compare with.
            Place opencl = card.get(0).api() == Api.OPENCL
                    ? places.get(0)
                    : new Place("the CPU", Map.of(), Map.of(WithPtx.API, Api.OPENCL.name()));
            families(opencl, place(cuda.get(), cuda.get().index()));
        }

        int bodies = gpu ? 65_536 : 1024;
        for (Place place : gpu ? places : places.subList(0, 1)) {
            measure(
                    "Baton on " + place.name(),
                    bodies,
                    (what, size) -> Measure.run(scratch, place, what, size, SECONDS));
        }
        cuda.ifPresent(view -> measure(
                "A plain CUDA C host loop",
                bodies,
                (what, size) -> Measure.Result.parse(plain(view, "nbody.cl", what, size, SECONDS))));
        steps(gpu ? places : places.subList(0, 1), cuda);
        System.out.printf(
                "%n%s%s in %d s.%n",
                scope, failures == 0 ? "PASSED" : failures + " FAILED", (System.nanoTime() - began) / 1_000_000_000);
        return failures == 0 ? 0 : 1;
    }

    private Place place(DeviceInfo view, int number) {
        return new Place(
                view.api().toString(),
                Map.of(
                        "gpu_type",
                        view.type(),
                        "gpu_device_num",
                        "" + number,
                        "gpu_opencl_dev_index",
                        "" + view.index()),
                Map.of(
                        WithPtx.API,
                        view.api().name(),
                        WithPtx.FOLDER,
                        bundle.resolve("ptx").toString()));
    }

    private void families(Place opencl, Place cuda) {
        System.out.println("\nBuilt-in functions and parameters: PTX against OpenCL");
        Map<String, long[]> expected = new LinkedHashMap<>();
        Map<String, long[]> found = new LinkedHashMap<>();
        print("Running the kernels on both", () -> {
            Map<String, long[]> first = Families.run(scratch, bundle.resolve("ptx"), opencl);
            found.putAll(Families.run(scratch, bundle.resolve("ptx"), cuda));
            expected.putAll(first);
            return "done";
        });
        expected.forEach((kernel, results) -> print(kernel, () -> {
            List<String> differences = Families.differences(results, found.get(kernel));
            if (!differences.isEmpty()) {
                throw new AssertionError(differences.size() + " results differ. First, " + differences.get(0));
            }
            return "the same";
        }));
    }

    private void examples(Place place) {
        print(
                "N-body on " + place.name(),
                () -> example(
                        Example2NBody.class,
                        "--bodies 1024 --steps 200",
                        place,
                        client -> near(client.slot().resolve("bodies.bin"), nBody)));
        print("Arguments, arrays and hits on " + place.name(), () -> {
            Operations.run(scratch, place);
            return "right";
        });
        print(
                "Search on " + place.name(),
                () -> example(
                        Example5Search.class,
                        "--millions 1000 --zeros 16",
                        place,
                        client -> client.read("seeds.txt").equals(seeds)));
        print(
                "Solver on " + place.name(),
                () -> example(
                        Example6Solver.class,
                        "--side 50 --heating 100",
                        place,
                        client -> near(client.slot().resolve("plate.bin"), References.plate(50, 100))));
        print("Sieve on " + place.name(), () -> example(Example3Sieve.class, SIEVE, place, this::hasPrimes));
        print(
                "Pendulums on " + place.name(),
                () -> example(
                        Example4Pendulums.class,
                        "--pendulums 1024 --steps 10000",
                        place,
                        client -> near(client.slot().resolve("pendulums.bin"), pendulums)));
    }

    private boolean hasPrimes(StandInClient client) {
        return client.read("primes.txt").equals(primes);
    }

    private static boolean near(Path file, float[] expected) throws IOException {
        float[] found = References.read(file);
        return found.length == expected.length
                && IntStream.range(0, found.length)
                        .allMatch(i -> Math.abs(found[i] - expected[i]) <= References.TOLERANCE);
    }

    private StandInClient client(Class<?> example, String options) throws IOException {
        return StandInClient.forApp(Files.createTempDirectory(scratch, "job"), example, options.split(" "));
    }

    private String example(Class<?> example, String options, Place place, Output output) throws IOException {
        try (var client = client(example, options)) {
            return judge(client.moveTo(place).start().awaitSuccess(), output);
        }
    }

    private String restart(Place from, Place to) throws IOException {
        try (var client = client(Example3Sieve.class, SIEVE)) {
            client.moveTo(from).start().awaitProgress(1e-6).quit();
            client.moveTo(to).start().awaitSuccess();
            require(client.log().contains("resuming at step"), "it did not resume", client);
            return judge(client, this::hasPrimes);
        }
    }

    private static String judge(StandInClient client, Output output) throws IOException {
        require(output.right(client), "the result is wrong", client);
        return "right";
    }

    private static void require(boolean holds, String otherwise, StandInClient client) {
        if (!holds) {
            throw new AssertionError(otherwise + "\n" + client.log());
        }
    }

    private void measure(String title, int bodies, Meter meter) {
        System.out.println("\n" + title);
        print(
                "Launch cost",
                () -> "%.1f us".formatted(1e6 * meter.run("launch", 32).seconds()));
        print("Throughput and host CPU share, " + bodies + " bodies", () -> {
            Measure.Result result = meter.run("work", bodies);
            return "%.1f steps/s at %.1f%% of a core".formatted(1 / result.seconds(), 100 * result.cpuShare());
        });
        print(
                "Checkpoint pause, 64 MiB",
                () -> "%.0f ms".formatted(1e3 * meter.run("pause", SAVED_BODIES).seconds()));
    }

    /** The calls of a usual step, and a search, through Baton on each API and then through plain CUDA C. */
    private void steps(List<Place> places, Optional<DeviceInfo> cuda) {
        int[] rounds = new int[1];
        long[] seeds = new long[1];
        for (Place place : places) {
            System.out.println("\nSteps and searches through Baton on " + place.name());
            print("Sizing the work", () -> {
                rounds[0] = Calls.calibrate(scratch, place);
                seeds[0] = Search.seedsFor(scratch, place, 2);
                return rounds[0] + " rounds take 25 us";
            });
            print(
                    "The calls",
                    () -> table(Calls.measure(scratch, place, Calls.Host.BATON, rounds[0], Calls.ROWS.size())));
            print("A search in slices of " + SLICE, () -> speed(Search.run(scratch, place, SLICES * SLICE, SLICE)));
            print("A search in slices that Baton sizes", () -> speed(Search.run(scratch, place, seeds[0], 0)));
        }
        cuda.ifPresent(device -> {
            System.out.println("\nSteps and searches through plain CUDA C, which reads the counter after each launch");
            print(
                    "The calls",
                    () -> table(plain(device, "calls.cl", "calls", rounds[0])
                            .lines()
                            .mapToDouble(Double::parseDouble)
                            .toArray()));
            print(
                    "A search in slices of " + SLICE,
                    () -> speed(Search.Result.parse(plain(device, "search.cl", "search", SLICE, SLICES * SLICE))));
            for (long slice = 1 << 22; slice <= 1 << 30; slice *= 16) {
                long size = slice;
                print(
                        "A search in slices of " + size,
                        () -> speed(Search.Result.parse(
                                plain(device, "search.cl", "search", size, Math.max(1, seeds[0] / size) * size))));
            }
        });
    }

    private static String table(double[] micros) {
        return IntStream.range(0, micros.length)
                .mapToObj(i -> "%n    %-60s%s".formatted(Calls.ROWS.get(i).title(), LibraryBench.time(micros[i])))
                .collect(Collectors.joining())
                .replace("µ", "u");
    }

    private static String speed(Search.Result result) {
        return "%.0f million/s at %.1f%% of a core, %d hits"
                .formatted(result.rate() / 1e6, 100 * result.cpuShare(), result.hits());
    }

    private String plain(DeviceInfo device, String source, Object... arguments) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(bundle + "/plain", "" + device.index(), bundle + "/ptx/" + source + ".ptx"));
        Stream.of(arguments).forEach(argument -> command.add(argument.toString()));
        return Measure.output(new ProcessBuilder(command).directory(scratch.toFile()));
    }

    private void print(String what, Trial trial) {
        System.out.printf("  %-62s", what);
        try {
            System.out.println(trial.run());
        } catch (Exception | AssertionError e) {
            failures++;
            System.out.println(
                    "FAILED: " + String.valueOf(e.getMessage()).indent(6).strip());
        }
    }
}
