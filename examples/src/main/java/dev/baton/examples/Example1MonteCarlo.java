package dev.baton.examples;

import dev.baton.Baton;
import dev.baton.Job;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.LongStream;

/**
 * Estimates pi on the CPU, with as many threads as the client assigns. It owns its loop, and polls between rounds.
 *
 * <p>Options: {@code --batches}, {@code --samples} per batch. Output: {@code pi.txt}, with hits, samples and estimate.
 */
public final class Example1MonteCarlo {
    private Example1MonteCarlo() {}

    public static void main(String[] args) {
        try (Job job = Baton.open(args)) {
            int batches = Options.number(job, "--batches", 2000);
            int samples = Options.number(job, "--samples", 1_000_000);
            var done = job.state().longValue("batches done", 0);
            var hits = job.state().longValue("hits", 0);
            job.state().restore();

            var threads = new ForkJoinPool(job.cpuCount());
            while (done.get() < batches) {
                // No thread is at work between rounds, so this is where the state is consistent.
                if (!job.poll()) {
                    return;
                }
                long end = Math.min(batches, done.get() + job.cpuCount());
                LongStream round = LongStream.range(done.get(), end).parallel().map(batch -> hits(batch, samples));
                hits.add(threads.submit(round::sum).join());
                done.set(end);
                job.progress((double) end / batches);
            }

            long total = (long) batches * samples;
            job.output("pi.txt").write(hits.get() + " " + total + " " + 4.0 * hits.get() / total + "\n");
            job.finish();
        }
    }

    /** Each batch has its own seed, so the result depends neither on restarts nor on the number of threads. */
    static long hits(long batch, int samples) {
        SplittableRandom random = new SplittableRandom(batch);
        long hits = 0;
        for (int i = 0; i < samples; i++) {
            double x = random.nextDouble();
            double y = random.nextDouble();
            hits += x * x + y * y < 1 ? 1 : 0;
        }
        return hits;
    }
}
