package dev.baton.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.baton.testkit.Exit;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each example against its reference, stopped on the way and started again somewhere else. */
class ExamplesIT {
    @TempDir
    Path directory;

    @Test
    void monteCarloDoesNotDependOnRestartsOrThreads() throws IOException {
        try (var client = client(Example1MonteCarlo.class, "--batches 400 --samples 100000")) {
            Path result = client.output("pi.txt");
            interrupt(client.set("ncpus", 1)).set("ncpus", 3).start().awaitSuccess();
            String[] words = Files.readString(result).strip().split(" ");
            assertThat(Long.parseLong(words[0])).isEqualTo(References.hits(400, 100_000));
            assertThat(Double.parseDouble(words[2])).isCloseTo(Math.PI, within(0.002));
        }
    }

    @Test
    void nBodyMovesToAnotherDeviceAndDrawsItsResult() throws IOException {
        try (var client = client(Example2NBody.class, "--bodies 256 --steps 400")) {
            Path result = client.output("bodies.bin");
            Path picture = client.output("bodies.ppm");
            interrupt(client).start().awaitSuccess();
            assertThat(References.read(result))
                    .containsExactly(References.bodies(256, 400), within(References.TOLERANCE));
            byte[] pixels = Files.readAllBytes(picture);
            assertThat(pixels).startsWith("P6\n512 512\n255\n".getBytes(UTF_8)).hasSize(15 + 3 * 512 * 512);
            assertThat(IntStream.range(15, pixels.length)
                            .filter(i -> pixels[i] != 0)
                            .count())
                    .isBetween(3 * 200L, 3 * 256L);
        }
    }

    @Test
    void sieveHasEachRowOnce() throws IOException {
        assertThat(References.primes(1, 1_000_000)).isEqualTo("0 78498\n");
        try (var client = client(Example3Sieve.class, "--segments 1000 --size 10000")) {
            Path result = client.output("primes.txt");
            interrupt(client).start().awaitSuccess();
            assertThat(result).content().isEqualTo(References.primes(1000, 10_000));
        }
    }

    @Test
    void pendulumsComeFromOneModel() throws IOException {
        try (var client = client(Example4Pendulums.class, "--pendulums 256 --steps 20000")) {
            Path result = client.output("pendulums.bin");
            interrupt(client).start().awaitSuccess();
            assertThat(client.log()).doesNotContain("resuming");
            assertThat(References.read(result))
                    .containsExactly(References.pendulums(256, 20_000), within(References.TOLERANCE));
        }
    }

    @Test
    void theSearchDoesNotDependOnKillsMovesOrSlices() throws IOException {
        String seeds = References.seeds(40, 14);
        assertThat(seeds.lines().count()).isCloseTo(40_000_000 >> 14, within(200L));
        for (int slice : new int[] {256, 25_600}) {
            try (var client = client(Example5Search.class, "--millions 40 --zeros 14 --slice " + slice)) {
                Path result = client.output("seeds.txt");
                if (slice == 256) {
                    client.set("checkpoint_period", 0.05)
                            .start()
                            .awaitProgress(1e-6)
                            .kill();
                    client.moveTo(Place.pocl("basic"));
                }
                client.start().awaitSuccess();
                assertThat(result).content().isEqualTo(seeds);
            }
        }
    }

    @Test
    void theSolverRunsUntilItHasConverged() throws IOException {
        try (var client = client(Example6Solver.class, "--side 50 --heating 30000")) {
            Path result = client.output("plate.bin");
            interrupt(client).start().awaitSuccess();
            assertThat(References.read(result)).containsExactly(References.plate(50, 30_000), within(1e-6f));
            // By symmetry, each of the four edges gives a quarter of its temperature to the mean.
            assertThat(Double.parseDouble(client.read("plate.txt").strip().split(" ")[1]))
                    .isCloseTo(25, within(0.1));
        }
    }

    @Test
    void aBadOptionIsNamed() throws IOException {
        try (var client = client(Example2NBody.class, "--bodies many")) {
            assertThat(client.start().awaitExit().verdict()).isEqualTo(Exit.Verdict.ERROR);
            assertThat(client.log()).contains("--bodies needs a number");
        }
    }

    private StandInClient client(Class<?> example, String options) throws IOException {
        return StandInClient.forApp(directory, example, options.split(" ")).moveTo(Place.pocl("pthread"));
    }

    private static StandInClient interrupt(StandInClient client) throws IOException {
        assertThat(client.start().awaitProgress(1e-6).quit().verdict()).isNotEqualTo(Exit.Verdict.ERROR);
        return client.moveTo(Place.pocl("basic"));
    }
}
