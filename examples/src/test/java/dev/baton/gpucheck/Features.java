package dev.baton.gpucheck;

import dev.baton.Baton;
import dev.baton.ElementType;
import dev.baton.Job;
import dev.baton.Kernel;
import dev.baton.Phase;
import dev.baton.Program;
import dev.baton.Source;
import dev.baton.Struct;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Random;

/** A linked app that times one of the library's features. Arguments: the feature, and 1 or 10 for the size. */
public final class Features {
    private static final String RESULT = "measured";

    /** Each has its usual size, and what that counts. */
    enum Feature {
        HITS(100_000, "hits found, sorted and written"),
        PHASES(1000, "phases of one step"),
        RECORD(100_000, "`long`s in a record, saved"),
        RANDOM(1_000_000, "random numbers"),
        STRUCTS(20_000, "launches, each with a new struct"),
        SWAPS(20_000, "launches, each with a swap"),
        KERNELS(20_000, "launches, each of a new `Kernel`"),
        ALIGNED(20_000, "launches, each on another aligned slice"),
        UNALIGNED(20_000, "launches, each on another unaligned slice"),
        ARRAYS(3_000_000, "`double`s filled, copied, summed and searched for their maximum");

        final int size;
        final String counted;

        Feature(int size, String counted) {
            this.size = size;
            this.counted = counted;
        }
    }

    private record Table(long[] entries) {}

    private Features() {}

    /** Returns the milliseconds. Runs in one directory share a kernel cache. */
    static double run(Path directory, Place place, Feature feature, int scale) throws IOException {
        Path job = Files.createTempDirectory(directory, "feature");
        try (var client = StandInClient.forApp(job, Features.class, feature.name(), "" + scale)) {
            client.set("checkpoint_period", 1e6).set("project_dir", directory);
            return Double.parseDouble(
                    client.moveTo(place).start().awaitSuccess().read(RESULT));
        }
    }

    public static void main(String[] args) {
        Baton.run(args, job -> {
            Feature feature = Feature.valueOf(args[0]);
            Program program = job.device().compile(Source.resource("features.cl"));
            Baton.App work = prepare(job, program, feature, feature.size * Integer.parseInt(args[1]));
            long began = System.nanoTime();
            work.run(job);
            job.finish();
            job.output(RESULT).write("" + (System.nanoTime() - began) / 1e6);
        });
    }

    private static Baton.App prepare(Job job, Program program, Feature feature, int size) {
        var cells = job.device().array(ElementType.INT, 1 << 20);
        Kernel touch = program.kernel("touch").over(64).with(cells, Struct.of(0, 0L));
        touch.time();
        return switch (feature) {
            case HITS -> {
                var hits = job.state().hits("hits", ElementType.LONG, 65_536);
                Kernel scatter = program.kernel("scatter").with(hits.values(), hits.counter());
                yield same -> job.range(
                        0,
                        100L * size - 1,
                        (from, count) -> scatter.from(from).over(count).launch());
            }
            case PHASES ->
                same -> job.loop(Collections.nCopies(size, Phase.steps(1, step -> touch.launch()))
                        .toArray(Phase[]::new));
            case RECORD -> {
                job.state().record("table", new Table(new Random(1).longs(size).toArray()));
                job.state().restore();
                yield Job::checkpoint;
            }
            case RANDOM -> {
                var random = job.state().random("random", 1);
                var sum = job.state().doubleValue("sum", 0);
                yield same -> job.loop(size, step -> sum.add(random.nextDouble()));
            }
            case STRUCTS ->
                same -> job.loop(size, step -> touch.set(1, Struct.of(1, step)).launch());
            case SWAPS -> {
                var other = job.device().array(ElementType.INT, cells.count());
                yield same -> job.loop(size, step -> {
                    touch.launch();
                    cells.swap(other);
                });
            }
            case KERNELS -> {
                Struct fixed = Struct.of(1, 2L);
                yield same -> job.loop(
                        size,
                        step -> program.kernel("touch")
                                .over(64)
                                .with(cells, fixed)
                                .launch());
            }
            case ALIGNED, UNALIGNED -> {
                int shift = feature == Feature.ALIGNED ? 0 : 1;
                yield same -> job.loop(
                        size,
                        step -> touch.set(0, cells.slice(step % 1000 * 1024 + shift, 64))
                                .launch());
            }
            case ARRAYS -> {
                var first = job.device().array(ElementType.DOUBLE, size);
                var second = job.device().array(ElementType.DOUBLE, size);
                job.log(first.sum() + " " + second.max());
                yield same -> {
                    first.fill(0.25);
                    second.copyFrom(first);
                    job.log(second.sum() + " " + second.max());
                };
            }
        };
    }
}
