package dev.baton.examples;

import dev.baton.ElementType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.SplittableRandom;
import java.util.function.LongToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** What each example should produce, computed on one thread with no job and no device. */
public final class References {
    /** How far a GPU's floats may be from these, for up to 500 steps of the bodies or 50,000 of the pendulums. */
    public static final float TOLERANCE = 0.01f;

    private References() {}

    /** The first number in {@code pi.txt}. */
    public static long hits(int batches, int samples) {
        return LongStream.range(0, batches)
                .map(batch -> Example1MonteCarlo.hits(batch, samples))
                .sum();
    }

    /** The floats of {@code bodies.bin}. */
    public static float[] bodies(int count, int steps) {
        float[] b = floats(4 * count, index -> Example2NBody.initial(index, count));
        for (int step = 0; step < steps; step++) {
            for (int i = 0; i < b.length; i += 4) {
                float ax = 0;
                float ay = 0;
                for (int j = 0; j < b.length; j += 4) {
                    float dx = b[j] - b[i];
                    float dy = b[j + 1] - b[i + 1];
                    float squared = dx * dx + dy * dy + 0.01f;
                    float pull = 1 / (squared * (float) Math.sqrt(squared));
                    ax += dx * pull;
                    ay += dy * pull;
                }
                b[i + 2] += Example2NBody.DT * ax / count;
                b[i + 3] += Example2NBody.DT * ay / count;
            }
            for (int i = 0; i < b.length; i += 4) {
                b[i] += Example2NBody.DT * b[i + 2];
                b[i + 1] += Example2NBody.DT * b[i + 3];
            }
        }
        return b;
    }

    /** The text of {@code primes.txt}, for fewer than 2^31 numbers in all. */
    public static String primes(int segments, int size) {
        int end = Math.multiplyExact(segments, size);
        BitSet prime = new BitSet(end);
        prime.set(Math.min(2, end), end);
        for (int p = 2; p > 0 && (long) p * p < end; p = prime.nextSetBit(p + 1)) {
            for (long multiple = (long) p * p; multiple < end; multiple += p) {
                prime.clear((int) multiple);
            }
        }
        StringBuilder rows = new StringBuilder();
        for (int first = 0; first < end; first += size) {
            rows.append(first + " " + prime.get(first, first + size).cardinality() + "\n");
        }
        return rows.toString();
    }

    /** The floats of {@code pendulums.bin}. */
    public static float[] pendulums(int count, int steps) {
        float[] p = floats(2 * count, index -> Example4Pendulums.initial(index, count));
        for (int i = 0; i < p.length; i += 2) {
            for (int step = 0; step < steps; step++) {
                p[i + 1] -= Example4Pendulums.DT * (float) Math.sin(p[i]);
                p[i] += Example4Pendulums.DT * p[i + 1];
            }
        }
        return p;
    }

    /** The text of {@code seeds.txt}. */
    public static String seeds(int millions, int zeros) {
        return LongStream.range(0, 1_000_000L * millions)
                .filter(seed -> Long.numberOfLeadingZeros(new SplittableRandom(seed).nextLong()) >= zeros)
                .mapToObj(seed -> seed + "\n")
                .collect(Collectors.joining());
    }

    /** The floats of {@code plate.bin}. */
    public static float[] plate(int side, int heating) {
        float[] now = new float[side * side];
        for (long step = 1; ; step++) {
            float edge = step <= heating ? Example6Solver.EDGE * step / heating : Example6Solver.EDGE;
            float[] next = new float[now.length];
            float change = 0;
            for (int at = 0; at < now.length; at++) {
                float above = at >= side ? now[at - side] : edge;
                float below = at + side < now.length ? now[at + side] : 0;
                float left = at % side > 0 ? now[at - 1] : 0;
                float right = (at + 1) % side > 0 ? now[at + 1] : 0;
                next[at] = (above + below + left + right) * 0.25f;
                change = Math.max(change, Math.abs(next[at] - now[at]));
            }
            now = next;
            if (step > heating
                    && (step - heating) % Example6Solver.TEST_PERIOD == 0
                    && change < Example6Solver.TOLERANCE) {
                return now;
            }
        }
    }

    /** The floats in an output file. */
    public static float[] read(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        float[] values = new float[bytes.length / Float.BYTES];
        ElementType.FLOAT.decode(ByteBuffer.wrap(bytes), values, 0);
        return values;
    }

    private static float[] floats(int length, LongToDoubleFunction initial) {
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = (float) initial.applyAsDouble(i);
        }
        return values;
    }
}
