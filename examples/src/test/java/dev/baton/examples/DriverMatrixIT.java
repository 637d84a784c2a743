package dev.baton.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.baton.Baton;
import dev.baton.Kernel;
import dev.baton.Message;
import dev.baton.Source;
import dev.baton.gpucheck.Operations;
import dev.baton.testkit.Exit;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each OpenCL driver runs the examples, and a job moves from each to each other. See {@code scripts/test-drivers}. */
@EnabledIfEnvironmentVariable(named = "BATON_DRIVERS", matches = ".+")
class DriverMatrixIT {
    private static final int ITEMS = 64;
    private static final int STEPS_A_START = 5;
    private static final String MIX = """
            typedef ulong word;
            typedef float real;
            kernel void mix_in(global word *words, word turn, real unused) {
                size_t i = get_global_id(0);
                words[i] = rotate(words[i] * 0x9e3779b97f4a7c15ul + turn, (word) i) + i;
            }""";

    private static List<Place> drivers = List.of();

    @TempDir
    Path directory;

    @BeforeAll
    static void findDrivers(@TempDir Path shared) throws IOException {
        drivers = Unpacked.drivers(shared);
    }

    static Stream<Named<Place>> drivers() {
        return drivers.stream().map(place -> Named.of(place.name(), place));
    }

    @ParameterizedTest
    @MethodSource("drivers")
    void theExamplesAreRight(Place driver) throws IOException {
        assertThat(References.read(run(driver, Example2NBody.class, "--bodies 32 --steps 20", "bodies.bin")))
                .containsExactly(References.bodies(32, 20), within(References.TOLERANCE));
        assertThat(run(driver, Example3Sieve.class, "--segments 20 --size 1000", "primes.txt"))
                .content()
                .isEqualTo(References.primes(20, 1000));
        assertThat(References.read(run(driver, Example4Pendulums.class, "--pendulums 32 --steps 200", "pendulums.bin")))
                .containsExactly(References.pendulums(32, 200), within(References.TOLERANCE));
    }

    @ParameterizedTest
    @MethodSource("drivers")
    void argumentsAndArraysWork(Place driver) throws IOException {
        assertThat(Operations.run(directory, driver))
                .as("Oclgrind's reports")
                .doesNotContain("Invalid read", "Invalid write");
    }

    private Path run(Place driver, Class<?> example, String options, String output) throws IOException {
        try (var client = StandInClient.forApp(directory.resolve(output), example, options.split(" "))) {
            // With one core, Baton partitions a CPU device if it can.
            client.set("ncpus", 1).moveTo(driver).start().awaitSuccess();
            assertThat(client.log()).as("Oclgrind's reports").doesNotContain("Invalid read", "Invalid write");
            return client.slot().resolve(output);
        }
    }

    /** A job that does a few steps at each start, and then postpones itself. Its argument is the number of starts. */
    public static void main(String[] args) {
        Baton.run(args, job -> {
            var words = job.state().longs("words", ITEMS, i -> i);
            var step = job.state().longValue("step", 0);
            Kernel mix = job.device()
                    .compile(Source.of("mix.cl", MIX))
                    .kernel("mix_in")
                    .over(ITEMS);
            assertThatThrownBy(() -> mix.with(words, 1.0, 0f)).hasMessageContaining("must be ulong turn, not double");
            assertThatThrownBy(() -> mix.with(words, 1L, 0)).hasMessageContaining("must be float unused, not int");
            job.state().restore();
            for (int i = 0; i < STEPS_A_START; i++, step.add(1)) {
                mix.with(words, step.get(), 0f).launch();
            }
            String result = Arrays.toString(words.read());
            assertThatThrownBy(() -> job.log("" + 1000 / (args.length - 1))).isInstanceOf(ArithmeticException.class);
            if (step.get() < STEPS_A_START * Long.parseLong(args[0])) {
                job.checkpoint();
                job.postpone(Duration.ZERO, Message.of("moving on"));
            }
            job.output("words").write(result);
        });
    }

    @Test
    void aJobMovesBetweenEachPairWithItsTypesChecked() throws IOException {
        List<Place> route = new ArrayList<>();
        for (int from = 0; from < drivers.size(); from++) {
            for (int to = from + 1; to < drivers.size(); to++) {
                route.addAll(List.of(drivers.get(from), drivers.get(to)));
            }
            route.add(drivers.get(from));
        }
        long[] expected = LongStream.range(0, ITEMS).toArray();
        for (long step = 0; step < (long) STEPS_A_START * route.size(); step++) {
            for (int i = 0; i < ITEMS; i++) {
                expected[i] = Long.rotateLeft(expected[i] * 0x9e3779b97f4a7c15L + step, i) + i;
            }
        }
        try (var client = StandInClient.forApp(directory, DriverMatrixIT.class, "" + route.size())) {
            for (Place driver : route.subList(0, route.size() - 1)) {
                assertThat(client.moveTo(driver).start().awaitExit().verdict())
                        .as(client.log())
                        .isEqualTo(Exit.Verdict.POSTPONED);
            }
            client.moveTo(route.get(route.size() - 1)).start().awaitSuccess();
            assertThat(client.read("words")).isEqualTo(Arrays.toString(expected));
            assertThat(client.log().lines().filter(line -> line.contains("mix.cl: compiled")))
                    .as("each driver compiles once, and then uses the cache%n%s", client.log())
                    .hasSameSizeAs(drivers);
        }
    }
}
