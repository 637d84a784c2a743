package dev.baton.gpucheck;

import static dev.baton.ElementType.BYTE;
import static dev.baton.ElementType.FLOAT;
import static dev.baton.ElementType.INT;
import static dev.baton.ElementType.LONG;
import static dev.baton.ElementType.SHORT;

import dev.baton.Device;
import dev.baton.DeviceArray;
import dev.baton.Job;
import dev.baton.Kernel;
import dev.baton.Phase;
import dev.baton.Program;
import dev.baton.Source;
import dev.baton.Struct;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A linked app that checks each kind of argument and each operation on arrays against plain Java, and fails at the first
 * that differs. The tests run it on each driver and on the stand-in for CUDA, and the GPU check on a card.
 */
public final class Operations {
    private final Device device;
    private final Program program;

    private Operations(Job job) {
        device = job.device();
        program = device.compile(Source.resource("operations.cl"));
    }

    /** Runs it, and returns its log. It must succeed. */
    public static String run(Path scratch, Place place) throws IOException {
        try (var client = StandInClient.forApp(Files.createTempDirectory(scratch, "operations"), Operations.class)) {
            return client.patience(Duration.ofMinutes(3))
                    .moveTo(place)
                    .start()
                    .awaitSuccess()
                    .log();
        }
    }

    public static void main(String[] args) {
        new WithPtx().run(List.of(args), job -> {
            Operations all = new Operations(job);
            all.arguments();
            all.sizes();
            all.slices();
            all.fillsAndCopies();
            all.transfers();
            all.wholeReductions();
            all.floatingReductions();
            all.search(job);
        });
    }

    private static void expect(String what, Object found, Object expected) {
        if (!Objects.deepEquals(found, expected)) {
            String both = Arrays.deepToString(new Object[] {found, expected});
            throw new AssertionError(what + ": found and expected " + both.substring(0, Math.min(500, both.length())));
        }
    }

    private static void refused(String words, Runnable call) {
        try {
            call.run();
        } catch (RuntimeException e) {
            expect(
                    "the message " + e.getMessage() + " has " + words,
                    e.getMessage().contains(words),
                    true);
            return;
        }
        throw new AssertionError("this was not refused: " + words);
    }

    private void arguments() {
        var out = device.array(LONG, 10);
        Struct mixed = Struct.of((byte) 2, 1L << 40, Struct.vector(3f, 4f), new short[] {5, 6, 7, 0});
        Kernel kernel = program.kernel("by_value").over(1);
        kernel.with(
                out,
                (byte) 1,
                mixed,
                Struct.vector(8, 9, 10, 11),
                Struct.of(12, 13),
                Struct.vector(1f, 2f, 14f),
                Kernel.NULL);
        kernel.launch();
        expect("by value", out.read(), new long[] {1, 2, 1L << 40, 4, 7, 8, 11, 13, 14, 1});
        kernel.set(4, Struct.of(0, 15)).set(6, device.array(INT, 1)).launch();
        expect("changed", Arrays.copyOfRange(out.read(), 7, 10), new long[] {15, 14, 0});
        refused("m of 32 bytes, not a struct of 8 bytes", () -> kernel.set(2, Struct.of(1L)));
        refused("n of 8 bytes, not int", () -> kernel.set(4, 1));
        refused("not float4", () -> kernel.set(3, Struct.vector(1f, 2f, 3f, 4f)));
        refused("argument 2 of the kernel by_value(", () -> kernel.set(1, Kernel.NULL));
        refused("a null pointer is Kernel.NULL", () -> kernel.set(6, null));
    }

    private void sizes() {
        var out = device.array(LONG, 12);
        long far = 1L << 40;
        Kernel places = program.kernel("places").over(3, 2).from(far, 7).with(out);
        places.launch();
        expect("an offset", out.read(), new long[] {far, 7, far + 1, 7, far + 2, 7, far, 8, far + 1, 8, far + 2, 8});
        refused("differ in their number of axes", () -> places.from(1).launch());

        var items = device.array(INT, 1);
        var numbers = device.copyOf(IntStream.range(0, 37).toArray());
        Kernel twice = program.kernel("twice").cover(37).groups(16).with(numbers, numbers, 37, items);
        expect("the time of a launch is positive", twice.time().toNanos() > 0, true);
        expect("whole groups", items.read(), new int[] {48});
        expect("covered", numbers.read(), IntStream.range(0, 37).map(i -> 2 * i).toArray());
        Kernel.Limits limits = twice.limits();
        expect(
                limits + " within " + device.limits(),
                limits.groupSize() >= 16
                        && limits.groupSize() <= device.limits().groupSize(),
                true);
    }

    /** Index 1 is aligned on no device, and index 1024 on all. */
    private void slices() {
        int[] expected = IntStream.range(0, 2000).toArray();
        var all = device.copyOf(expected);
        Kernel twice = program.kernel("twice").over(4).with(all, all, 4, device.array(INT, 1));
        for (int[] pair : new int[][] {{1, 1}, {1024, 1024}, {1, 1024}, {1024, 9}, {0, 1996}, {9, 0}}) {
            twice.set(0, all.slice(pair[0], 4)).set(1, all.slice(pair[1], 4));
            for (int launch = 0; launch < 2; launch++) {
                expected[pair[0]] = 77 + launch;
                all.write(pair[0], new int[] {77 + launch});
                twice.launch();
                for (int i = 0; i < 4; i++) {
                    expected[pair[1] + i] = 2 * expected[pair[0] + i];
                }
            }
        }
        expect("slices as arguments", all.read(), expected);
        expect(
                "a slice of a view",
                all.as(LONG).slice(50, 2).as(INT).slice(1, 2).read(),
                new int[] {101, 102});
        refused(
                "must start at a multiple of 8 bytes",
                () -> program.kernel("pairs").with(all.slice(1, 2)));
        refused("cannot be viewed as long", () -> all.slice(0, 3).as(LONG));
        refused("5 elements from index 1999 are not all inside", () -> all.slice(1999, 5));
        all.slice(0, 1).close();
        all.close();
        refused("is closed", twice::launch);
    }

    private void fillsAndCopies() {
        var longs = device.array(LONG, 7);
        longs.slice(1, 5).fill(0x1_0000_0002L);
        longs.slice(2, 1).as(SHORT).slice(1, 2).fill(0x0304);
        longs.slice(6, 1).as(FLOAT).fill(1);
        long same = 0x1_0000_0002L;
        expect("fills", longs.read(), new long[] {0, same, 0x0304_0304_0002L, same, same, same, 0x3f800000_3f800000L});
        refused("cannot hold the Double 0.5", () -> longs.fill(0.5));

        var first = device.copyOf(new int[] {1, 2, 3, 4});
        var second = device.array(INT, 4);
        Kernel twice = program.kernel("twice").over(4).with(first, second, 4, device.array(INT, 1));
        DeviceArray<int[]> tail = first.slice(2, 2);
        for (int step = 0; step < 3; step++) {
            twice.launch();
            first.swap(second);
        }
        tail.copyFrom(first.slice(0, 2));
        expect("swaps and a copy", new int[][] {first.read(), second.read()}, new int[][] {
            {8, 16, 8, 16}, {4, 8, 12, 16}
        });
        refused("they overlap", () -> tail.copyFrom(first.slice(1, 2)));
        refused("counts or types differ", () -> first.swap(tail));
        refused("slices and views can only be copied", () -> tail.swap(second.slice(0, 2)));
        for (int size = 4; size > 1; size--) {
            try (var reused = device.array(INT, size)) {
                expect("a new array", reused.read(), new int[size]);
                reused.fill(-1);
            }
        }
    }

    /** Queued writes go round their ring several times, and the caller's array changes at once. */
    private void transfers() {
        int[] expected = new int[700_000];
        var all = device.array(INT, expected.length);
        Random random = new Random(1);
        for (int size : new int[] {1, 16_384, 16_385, 131_072, 131_073, 100_000, 120_000, 90_000, 110_000, 3}) {
            int[] part = random.ints(size).toArray();
            int at = random.nextInt(expected.length - size);
            System.arraycopy(part, 0, expected, at, size);
            all.write(at, part);
            Arrays.fill(part, -1);
        }
        expect("writes", all.read(), expected);
    }

    private void wholeReductions() {
        Random random = new Random(2);
        long[] longs = random.longs(1100).toArray();
        var array = device.copyOf(longs);
        reduces(array.slice(3, 1030), Arrays.copyOfRange(longs, 3, 1033));
        reduces(array.as(INT), IntStream.of(array.as(INT).read()).asLongStream().toArray());
        short[] shorts = array.as(SHORT).slice(1, 9).read();
        reduces(
                array.as(SHORT).slice(1, 9),
                IntStream.range(0, 9).mapToLong(i -> shorts[i]).toArray());
        byte[] bytes = array.as(BYTE).slice(5, 9).read();
        reduces(
                array.as(BYTE).slice(5, 9),
                IntStream.range(0, 9).mapToLong(i -> bytes[i]).toArray());
    }

    private static void reduces(DeviceArray<?> array, long[] values) {
        var all = LongStream.of(values).summaryStatistics();
        expect(
                array.toString(),
                List.of(array.sum(), array.min(), array.max()),
                List.of(all.getSum(), all.getMin(), all.getMax()));
    }

    private void floatingReductions() {
        double[] doubles = new Random(3)
                .doubles(1500, -1, 1)
                .map(x -> Math.scalb(x, (int) (x * 1e6) % 20))
                .toArray();
        float[] floats = new float[doubles.length];
        BigDecimal exact = BigDecimal.ZERO;
        BigDecimal exactOfFloats = BigDecimal.ZERO;
        for (int i = 0; i < doubles.length; i++) {
            floats[i] = (float) doubles[i];
            exact = exact.add(new BigDecimal(doubles[i]));
            exactOfFloats = exactOfFloats.add(new BigDecimal(floats[i]));
        }
        var ofDoubles = device.copyOf(doubles);
        var ofFloats = device.copyOf(floats);
        double least = Arrays.stream(doubles).min().orElseThrow();
        double greatest = Arrays.stream(doubles).max().orElseThrow();
        expect(
                "extremes",
                List.of(ofDoubles.min(), ofDoubles.max(), ofFloats.min(), ofFloats.max()),
                List.of(least, greatest, (double) (float) least, (double) (float) greatest));
        expect(
                "the sum of doubles is near",
                Math.abs(ofDoubles.sum().doubleValue() - exact.doubleValue()) <= 2 * Math.ulp(exact.doubleValue()),
                true);
        expect(
                "the sum of floats is near",
                Math.abs(ofFloats.sum().doubleValue() - exactOfFloats.doubleValue())
                        <= 2 * Math.ulp(exactOfFloats.doubleValue()),
                true);
        // The same bits on every device.
        expect("the sums", List.of(ofDoubles.sum(), ofFloats.sum()), List.of(2.05028368542385E7, 2.0502836881305665E7));
        float tiny = Float.MIN_VALUE;
        expect("denormals", device.copyOf(new float[] {tiny, 3 * tiny, -tiny}).sum(), 3.0 * tiny);
        float[] late = new float[100];
        late[0] = 0.25f;
        late[99] = Float.MAX_VALUE / 2;
        expect("a large number late", device.copyOf(late).sum(), (double) late[99]);
        expect(
                "the largest floats",
                device.copyOf(new float[] {Float.MAX_VALUE, Float.MAX_VALUE}).sum(),
                2.0 * Float.MAX_VALUE);
        expect("zeros", device.array(FLOAT, 3).sum(), 0.0);
        expect("cancellation", device.copyOf(new double[] {1e17, 1, -1e17}).sum(), 1.0);
        var special = device.copyOf(new float[] {Float.NaN, 1, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY});
        expect(
                "not finite",
                List.of(
                        special.min(),
                        special.max(),
                        special.slice(0, 2).sum(),
                        special.slice(1, 2).sum(),
                        special.slice(1, 3).sum()),
                List.of(Double.NaN, Double.NaN, Double.NaN, Double.POSITIVE_INFINITY, Double.NaN));
    }

    private void search(Job job) {
        var hits = job.state().hits("hits", LONG, 64, 2).withoutFile();
        Kernel multiples = program.kernel("multiples").with(7L, hits.values(), hits.counter(), 64);
        long first = 1L << 40;
        job.loop(Phase.range(
                        first,
                        first + 2000,
                        (from, count) -> multiples.from(from).over(count).launch())
                .multipleOf(16)
                .atMost(16));
        long[] expected = LongStream.rangeClosed(first, first + 2000)
                .filter(number -> number % 7 == 0)
                .boxed()
                .sorted(Comparator.comparing(number -> number % 3))
                .flatMapToLong(number -> LongStream.of(number % 3, number))
                .toArray();
        expect("hits", hits.read(), expected);
    }
}
