package dev.baton.runtime.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.Source;
import dev.baton.engine.checkpoint.Checkpoint;
import dev.baton.engine.checkpoint.CheckpointStore;
import dev.baton.engine.io.DamagedFileException;
import dev.baton.engine.io.Durable;
import dev.baton.testkit.Exit;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills jobs at random moments, moves them between devices and damages their files. Every output must equal that of an
 * unbroken run. {@code -Dbaton.kills} and {@code -Dbaton.seed} choose the campaign.
 */
class CrashCampaignIT {
    private static final List<String> OUTPUTS = List.of("cells.bin", "host.txt", "rows.txt");
    private static final List<Place> PLACES = List.of(Place.pocl("basic"), Place.pocl("pthread"));
    private static final int KILLED = 137;

    private final int kills = Integer.getInteger("baton.kills", 8);
    private final Random random = new Random(Long.getLong("baton.seed", 1));
    private final Map<String, Integer> counts = new TreeMap<>();
    private int place;

    @TempDir
    Path directory;

    /** An app with every kind of state, where each part depends on all that came before. */
    static final class App {
        public static void main(String[] args) {
            Baton.run(args, job -> {
                var cells = job.state().longs("cells", 1 << 15, i -> i);
                long[] history = job.state().host("history", new long[100]);
                var sum = job.state().longValue("sum", 7);
                StringBuilder word = new StringBuilder();
                job.state()
                        .bytes(
                                "word",
                                out -> out.writeUTF(word.toString()),
                                in -> word.replace(0, word.length(), in.readUTF()));
                var rows = job.state().appended("rows.txt");
                rows.append("step value\n");
                var mix = job.device()
                        .compile(Source.of("mix.cl", """
                                kernel void mix_in(global ulong *cells, long value) {
                                    size_t i = get_global_id(0);
                                    cells[i] = (cells[i] ^ cells[i] >> 29) * 6364136223846793005UL + value;
                                }"""))
                        .kernel("mix_in")
                        .over(cells.count());
                long[] one = new long[1];
                var begun = new AtomicBoolean();
                job.loop(400, step -> {
                    if (!begun.getAndSet(true)) {
                        job.log("first step: " + step);
                    }
                    mix.with(cells, sum.get()).launch();
                    cells.read(step, one);
                    history[(int) step % history.length] ^= one[0];
                    sum.add(history[(int) step * 7 % history.length]);
                    word.append((char) ('a' + (sum.get() & 15)));
                    // Long rows, so that the file often runs ahead of the checkpoint.
                    rows.append((step + " " + sum.get() + " ").repeat(200) + "\n");
                    LockSupport.parkNanos(2_000_000);
                });
                rows.append("end\n");
                job.output("cells.bin").write(cells);
                job.output("host.txt").write(Arrays.toString(history) + word);
            });
        }
    }

    @Test
    void everyOutputEqualsThatOfAnUnbrokenRun() throws IOException {
        try (StandInClient unbroken = client(0)) {
            unbroken.start().awaitSuccess();
            for (int job = 1; counts.getOrDefault("kills", 0) < kills; job++) {
                try (StandInClient client = client(job)) {
                    harass(client);
                    for (String output : OUTPUTS) {
                        assertThat(Files.mismatch(client.output(output), unbroken.output(output)))
                                .as("the first difference in %s, after%n%s", output, client.log())
                                .isEqualTo(-1);
                    }
                    count("jobs");
                    tally(client.log());
                    System.out.println("crash campaign: " + counts);
                }
            }
        }
        assertThat(counts).containsKey("starts that resumed");
    }

    /** Each job has caches of its own, so that it has to compile. */
    private StandInClient client(int job) throws IOException {
        var client = StandInClient.forApp(directory.resolve("job" + job), App.class);
        for (String output : OUTPUTS) {
            client.output(output);
        }
        return client.set("checkpoint_period", 0.01).moveTo(PLACES.get(place));
    }

    private void harass(StandInClient client) throws IOException {
        while (counts.getOrDefault("kills", 0) < kills) {
            Set<Path> before = Set.copyOf(checkpointFolder(client));
            int logged = client.log().length();
            long saved = newestIntactStep(client);
            awaitMoment(client.start(), before, logged);
            Exit exit = client.kill();
            checkResumed(client, logged, saved);
            if (exit.verdict() == Exit.Verdict.SUCCESS) {
                return;
            }
            assertThat(exit.status()).as(client.log()).isEqualTo(KILLED);
            count("kills");
            String log = client.log().substring(logged);
            if (saving(client, before)) {
                count("kills during a save");
            } else if (log.contains("device: ") && !log.contains("mix.cl: ")) {
                count("kills while compiling or loading kernels");
            }
            if (random.nextInt(3) == 0) {
                place = 1 - place;
                client.moveTo(PLACES.get(place));
                count("device changes");
            }
            if (random.nextInt(3) == 0) {
                damage("checkpoints", checkpointFolder(client));
            }
            if (random.nextInt(5) == 0) {
                damage("cache files", list(client.project().resolve("baton_kernels")));
            }
        }
        int logged = client.log().length();
        long saved = newestIntactStep(client);
        checkResumed(client.start().awaitSuccess(), logged, saved);
    }

    /** Right outputs alone would not show that any work was kept. So the app's first step in each start must be the one that was saved. */
    private void checkResumed(StandInClient client, int logged, long saved) {
        Matcher first =
                Pattern.compile("first step: (\\d+)\n").matcher(client.log().substring(logged));
        if (first.find()) {
            assertThat(Long.parseLong(first.group(1))).as(client.log()).isEqualTo(saved);
            count(saved > 0 ? "starts that resumed" : "starts from nothing");
        }
    }

    private static long newestIntactStep(StandInClient client) throws IOException {
        for (Path file : new CheckpointStore(client.slot().resolve("baton_state/app")).files()) {
            try (Checkpoint checkpoint = Checkpoint.open(file)) {
                checkpoint.verify();
                return checkpoint.label().step();
            } catch (DamagedFileException e) {
                System.out.println("crash campaign: " + file.getFileName() + " is damaged");
            }
        }
        return 0;
    }

    /** Waits for a landmark and then for a random time, so that every phase is hit however slow the computer is. */
    private void awaitMoment(StandInClient client, Set<Path> before, int logged) {
        int kind = random.nextInt(8);
        BooleanSupplier landmark =
                switch (kind) {
                    case 0 -> () -> true;
                    case 1, 2 -> () -> client.log().indexOf("device: ", logged) >= 0;
                    case 3, 4 -> () -> saving(client, before);
                    default -> () -> !before.containsAll(checkpointFolder(client));
                };
        // A save is over in a millisecond or two, which the client's own waits would miss.
        while (client.running() && !landmark.getAsBoolean()) {
            LockSupport.parkNanos(300_000);
        }
        int millis = kind == 0 ? 600 : kind <= 2 ? 150 : kind <= 4 ? 0 : 400;
        LockSupport.parkNanos(random.nextLong(millis * 1_000_000L + 1));
    }

    private static boolean saving(StandInClient client, Set<Path> before) {
        return checkpointFolder(client).stream()
                .anyMatch(file -> file.toString().endsWith(".baton-tmp") && !before.contains(file));
    }

    private void damage(String kind, List<Path> folder) throws IOException {
        List<Path> files = folder.stream()
                .filter(file -> Files.isRegularFile(file)
                        && !file.toString().contains(".baton-tmp")
                        && file.toFile().length() > 0)
                .toList();
        if (files.isEmpty()) {
            return;
        }
        // Mostly the last, which is the newest checkpoint.
        Path file = files.get(random.nextBoolean() ? files.size() - 1 : random.nextInt(files.size()));
        byte[] bytes = Files.readAllBytes(file);
        int at = random.nextInt(random.nextBoolean() ? Math.min(bytes.length, 600) : bytes.length);
        switch (random.nextInt(3)) {
            case 0 -> {
                Files.write(file, Arrays.copyOf(bytes, at));
                count(kind + " truncated");
            }
            case 1 -> {
                bytes[at] ^= (byte) (1 << random.nextInt(8));
                Files.write(file, bytes);
                count(kind + " with a bit flipped");
            }
            default -> {
                Files.delete(file);
                count(kind + " deleted");
            }
        }
    }

    private void tally(String log) {
        for (String event : List.of("resuming at", "is damaged", "starting over", "compiled in")) {
            log.lines().filter(line -> line.contains(event)).forEach(line -> count("log: " + event));
        }
    }

    private void count(String what) {
        counts.merge(what, 1, Integer::sum);
    }

    private static List<Path> checkpointFolder(StandInClient client) {
        return list(client.slot().resolve("baton_state/app"));
    }

    private static List<Path> list(Path folder) {
        try {
            return Durable.list(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
