package dev.baton.gpucheck;

import dev.baton.ElementType;
import dev.baton.Phase;
import dev.baton.Source;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A linked app that times the search example's kernel through a range and hits. Arguments: the seeds, and the size of a
 * slice, or 0 to let Baton size them.
 */
public final class Search {
    static final int ZEROS = 20;
    private static final int ROOM = 65_536;
    private static final String RESULT = "measured";

    /** The seeds searched in a second, the share of a core that the process used meanwhile, and the hits. */
    record Result(double rate, double cpuShare, long hits) {
        static Result parse(String text) {
            String[] words = text.strip().split(" ");
            return new Result(Double.parseDouble(words[0]), Double.parseDouble(words[1]), Long.parseLong(words[2]));
        }
    }

    private Search() {}

    /** Runs in one directory share a kernel cache. */
    static Result run(Path directory, Place place, long seeds, long slice) throws IOException {
        try (var client = StandInClient.forApp(
                Files.createTempDirectory(directory, "search"), Search.class, "" + seeds, "" + slice)) {
            client.patience(Duration.ofMinutes(10))
                    .set("checkpoint_period", 1e6)
                    .set("project_dir", directory);
            return Result.parse(client.moveTo(place).start().awaitSuccess().read(RESULT));
        }
    }

    /** How many seeds take about this long, found with ever longer runs. */
    static long seedsFor(Path directory, Place place, double seconds) throws IOException {
        long seeds = 1 << 12;
        double rate = run(directory, place, seeds, 0).rate();
        while (seeds / rate < seconds / 2) {
            seeds = (long) Math.min(64.0 * seeds, seconds * rate);
            rate = run(directory, place, seeds, 0).rate();
        }
        return (long) (seconds * rate);
    }

    public static void main(String[] args) {
        new WithPtx().run(List.of(args), job -> {
            long seeds = Long.parseLong(args[0]);
            long slice = Long.parseLong(args[1]);
            var hits = job.state().hits("seeds", ElementType.LONG, ROOM).withoutFile();
            var search = job.device()
                    .compile(Source.resource("dev/baton/examples/search.cl"))
                    .kernel("search");
            // As the C host does, this has the driver make its code before the clock starts.
            search.with(0L, ZEROS, hits.values(), hits.counter(), ROOM)
                    .over(Math.max(1, slice))
                    .time();
            Phase range = Phase.range(
                    0,
                    seeds - 1,
                    (from, count) -> search.over(count).set(0, from).launch());
            Duration cpu = job.cpuTime();
            long began = System.nanoTime();
            job.loop(slice == 0 ? range : range.atMost(slice).multipleOf(slice));
            int found = hits.read().length;
            double nanos = (double) (System.nanoTime() - began);
            job.output(RESULT)
                    .write(1e9 * seeds / nanos + " " + job.cpuTime().minus(cpu).toNanos() / nanos + " " + found);
        });
    }
}
