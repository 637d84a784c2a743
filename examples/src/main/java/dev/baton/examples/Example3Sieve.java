package dev.baton.examples;

import dev.baton.Baton;
import dev.baton.ElementType;
import dev.baton.Source;
import java.math.BigInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Counts primes with a segmented sieve on the GPU. It appends a row per segment, and checks its state before each save.
 *
 * <p>Options: {@code --segments}, {@code --size} of a segment. Output: {@code primes.txt}, where each row has a
 * segment's first number and how many primes it holds.
 */
public final class Example3Sieve {
    private Example3Sieve() {}

    public static void main(String[] args) {
        Baton.run(args, job -> {
            int segments = Options.number(job, "--segments", 10_000);
            int size = Options.number(job, "--size", 65_536);
            long[] primes = LongStream.rangeClosed(2, (long) Math.sqrt((double) segments * size) + 2)
                    .filter(n -> BigInteger.valueOf(n).isProbablePrime(64))
                    .toArray();
            var next = job.state().longs("next multiple", primes.length, i -> primes[(int) i] * primes[(int) i]);
            var rows = job.state().appended("primes.txt");
            job.state().check(() -> {
                long[] multiples = next.read();
                return IntStream.range(0, primes.length).allMatch(i -> multiples[i] % primes[i] == 0);
            });

            var strike = job.device().compile(Source.resource("sieve.cl")).kernel("strike");
            var struck = job.device().array(ElementType.BYTE, size);
            strike.over(primes.length).with(job.device().copyOf(primes), next, struck, 0L, size);
            job.loop(segments, segment -> {
                long first = segment * size;
                struck.fill((byte) 0);
                strike.set(3, first).launch();
                byte[] marks = struck.read();
                long count = IntStream.range(0, size)
                        .filter(i -> marks[i] == 0 && first + i >= 2)
                        .count();
                rows.append(first + " " + count + "\n");
            });
        });
    }
}
