package dev.baton.engine.device;

import dev.baton.Device;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.Kernel;
import dev.baton.Program;
import dev.baton.Source;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sums, minima and maxima. The kernel reduces chunks of a fixed size with arithmetic that all devices do alike, and the host combines
 * them in order, so no device can change the result.
 */
final class Reductions {
    /** The elements of one work item, as in {@code reduce.cl}. */
    private static final int CHUNK = 1024;

    /** The longs that a work item writes. */
    private static final int RESULTS = 3;

    private static final long CHUNKS_PER_LAUNCH = 1 << 16;
    private static final int GROUP = 32;

    /** In the order of their numbers in {@code reduce.cl}. */
    private static final List<ElementType<?>> TYPES = List.of(
            ElementType.BYTE,
            ElementType.SHORT,
            ElementType.INT,
            ElementType.LONG,
            ElementType.FLOAT,
            ElementType.DOUBLE);

    record Extremes(Number least, Number greatest) {}

    private interface Combiner {
        void add(long first, long second, long third);
    }

    private final Device device;
    private final Function<List<Source>, Program> compiler;
    private @Nullable Program program;

    /** The compiler's programs must be no part of what a checkpoint is made from. */
    Reductions(Device device, Function<List<Source>, Program> compiler) {
        this.device = device;
        this.compiler = compiler;
    }

    private synchronized Kernel kernel() {
        if (program == null) {
            program = compiler.apply(List.of(Source.resource("reduce.cl"), Source.resource("reduce.ptx")));
        }
        return program.kernel("reduce");
    }

    Number sum(GpuArray<?> array) {
        if (!array.type().floating()) {
            long[] total = {0};
            reduce(array, true, (sum, unused, alsoUnused) -> total[0] += sum);
            return total[0];
        }
        // The sum, and what rounding has taken from it so far.
        double[] total = {0, 0};
        boolean[] finite = {true};
        reduce(array, true, (high, low, exponent) -> {
            finite[0] &= exponent != Long.MAX_VALUE;
            double part = Math.scalb(high + Math.scalb((double) low, -53), (int) exponent);
            double sum = total[0] + part;
            total[1] += Math.abs(total[0]) >= Math.abs(part) ? (total[0] - sum) + part : (part - sum) + total[0];
            total[0] = sum;
        });
        if (!finite[0]) {
            // An infinity or a NaN is one of the extremes, and decides the sum.
            Extremes extremes = extremes(array);
            return extremes.least().doubleValue() + extremes.greatest().doubleValue();
        }
        return Double.isFinite(total[0]) ? total[0] + total[1] : total[0];
    }

    Extremes extremes(GpuArray<?> array) {
        long[] found = {Long.MAX_VALUE, Long.MIN_VALUE};
        reduce(array, false, (least, greatest, unused) -> {
            found[0] = Math.min(found[0], least);
            found[1] = Math.max(found[1], greatest);
        });
        if (!array.type().floating()) {
            return new Extremes(found[0], found[1]);
        }
        double least = fromOrdered(array.type(), found[0]);
        double greatest = fromOrdered(array.type(), found[1]);
        return Double.isNaN(least) || Double.isNaN(greatest)
                ? new Extremes(Double.NaN, Double.NaN)
                : new Extremes(least, greatest);
    }

    /** The kernel flips a negative number's bits, all but the sign, so that numbers compare as integers. */
    private static double fromOrdered(ElementType<?> type, long ordered) {
        long flip = ordered >> 63;
        return type == ElementType.FLOAT
                ? Float.intBitsToFloat((int) (ordered ^ (flip & Integer.MAX_VALUE)))
                : Double.longBitsToDouble(ordered ^ (flip & Long.MAX_VALUE));
    }

    private void reduce(GpuArray<?> array, boolean sum, Combiner combiner) {
        Kernel kernel = kernel();
        // One size of group, because some drivers compile anew for each.
        kernel.groups(Math.min(GROUP, kernel.limits().groupSize()));
        long first = array.offset / array.type().bytes();
        for (long done = 0; done < array.count(); done += CHUNKS_PER_LAUNCH * CHUNK) {
            long count = Math.min(CHUNKS_PER_LAUNCH * CHUNK, array.count() - done);
            long chunks = (count - 1) / CHUNK + 1;
            try (DeviceArray<long[]> results = device.array(ElementType.LONG, RESULTS * chunks)) {
                kernel.cover(chunks)
                        .with(array.whole(), first + done, count, TYPES.indexOf(array.type()), sum ? 1 : 0, results)
                        .launch();
                long[] all = results.read();
                for (int at = 0; at < all.length; at += RESULTS) {
                    combiner.add(all[at], all[at + 1], all[at + 2]);
                }
            }
        }
    }
}
