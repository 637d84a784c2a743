package dev.baton.gpucheck;

import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.Job;
import dev.baton.Kernel;
import dev.baton.Source;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

/**
 * A linked app that times the calls of a usual step: through Baton, or through plain JOCL on Baton's queue. Arguments: the
 * {@link Host}, then the rounds with which {@code calls.cl} takes 25 µs. With no arguments, it finds those rounds.
 */
public final class Calls {
    private static final String RESULT = "measured";
    private static final int TRIES = 5;
    private static final double SECONDS_A_TRY = 0.15;

    enum Host {
        BATON,
        JOCL
    }

    /** What a step does. */
    enum Call {
        READ,
        WRITE,
        TEMPORARY,
        UPLOAD,
        DOWNLOAD,
        SUM
    }

    /** A row of the table: a call on this many elements, beside a kernel of this many times 25 µs. */
    record Row(String title, Call call, int elements, int length) {}

    static final List<Row> ROWS = List.of(
            new Row("Launch a 25 µs kernel, and read one `int`", Call.READ, 1, 1),
            new Row("The same with a 250 µs kernel", Call.READ, 1, 10),
            new Row("Write one `int`, and launch", Call.WRITE, 1, 1),
            new Row("Make an array, launch, and close it", Call.TEMPORARY, 256, 1),
            new Row("Write 128 MB", Call.UPLOAD, 32_000_000, 0),
            new Row("Read 128 MB", Call.DOWNLOAD, 32_000_000, 0),
            new Row("Sum 64 M floats; the peer reads them back and adds", Call.SUM, 64 << 20, 0));

    /** Other sizes, which only the benchmarks run. */
    static final List<Row> MORE_ROWS = List.of(
            new Row("Launch a 25 µs kernel, and read 40 KB", Call.READ, 10_000, 1),
            new Row("Launch a 250 µs kernel, and read 400 KB", Call.READ, 100_000, 10),
            new Row("Write 40 KB, and launch a 25 µs kernel", Call.WRITE, 10_000, 1),
            new Row("Write 400 KB, and launch a 250 µs kernel", Call.WRITE, 100_000, 10),
            new Row("Make an array of up to 400 KB, launch for 250 µs, and close it", Call.TEMPORARY, 100_000, 10),
            new Row("Read 1,280 MB", Call.DOWNLOAD, 320_000_000, 0),
            new Row("Sum 640 M floats", Call.SUM, 640 << 20, 0),
            new Row("Sum 100,000 floats", Call.SUM, 100_000, 0));

    private final Job job;
    private final Kernel busy;
    private final Random random = new Random(1);

    private Calls(Job job) {
        this.job = job;
        busy = job.device().compile(Source.resource("calls.cl")).kernel("busy").over(1);
    }

    static int calibrate(Path scratch, Place place) throws IOException {
        return Integer.parseInt(run(scratch, place).get(0));
    }

    /** The microseconds of a step for each of the first {@code rows} of {@link #ROWS} and {@link #MORE_ROWS}. */
    static double[] measure(Path scratch, Place place, Host host, int rounds, int rows) throws IOException {
        return run(scratch, place, host.name(), "" + rounds, "" + rows).stream()
                .mapToDouble(Double::parseDouble)
                .toArray();
    }

    private static List<String> run(Path scratch, Place place, String... arguments) throws IOException {
        try (var client = StandInClient.forApp(Files.createTempDirectory(scratch, "calls"), Calls.class, arguments)) {
            client.swap(0)
                    .patience(Duration.ofMinutes(10))
                    .set("checkpoint_period", 1e6)
                    .set("rsc_memory_bound", 8e9);
            return client.moveTo(place)
                    .start()
                    .awaitSuccess()
                    .read(RESULT)
                    .lines()
                    .toList();
        }
    }

    static List<Row> allRows() {
        return Stream.concat(ROWS.stream(), MORE_ROWS.stream()).toList();
    }

    public static void main(String[] args) {
        new WithPtx().run(List.of(args), job -> {
            Calls calls = new Calls(job);
            StringBuilder lines = new StringBuilder();
            if (args.length == 0) {
                lines.append(calls.roundsFor25Micros());
            } else {
                for (Row row : allRows().subList(0, Integer.parseInt(args[2]))) {
                    lines.append(calls.time(row, Host.valueOf(args[0]), Integer.parseInt(args[1]) * row.length()))
                            .append('\n');
                }
            }
            job.output(RESULT).write(lines.toString());
        });
    }

    private long roundsFor25Micros() {
        int rounds = 2_000_000;
        busy.with(job.device().array(ElementType.INT, 1), rounds);
        long nanos = IntStream.range(0, 10)
                .mapToLong(i -> busy.time().toNanos())
                .min()
                .orElseThrow();
        return 25_000L * rounds / nanos;
    }

    /** The best of several tries, after one to warm up. */
    private double time(Row row, Host host, int rounds) {
        try (var cells = job.device().array(ElementType.INT, row.elements())) {
            busy.with(cells, rounds).launch();
            Runnable step = host == Host.BATON ? baton(row, cells) : jocl(row, cells);
            double best = Double.MAX_VALUE;
            for (int attempt = 0; attempt <= TRIES; attempt++) {
                long began = System.nanoTime();
                long steps = 0;
                for (; System.nanoTime() - began < SECONDS_A_TRY * 1e9; steps++) {
                    step.run();
                    if (host == Host.BATON) {
                        job.poll();
                    } else if (steps % 256 == 255) {
                        CL.clFinish(job.device().unwrap(cl_command_queue.class));
                    }
                }
                job.device().finish();
                best = attempt == 0 ? best : Math.min(best, (System.nanoTime() - began) / 1e3 / steps);
            }
            return best;
        }
    }

    /** Temporary arrays differ in size from step to step. */
    private int someOf(int elements) {
        return 1 + random.nextInt(elements);
    }

    private Runnable baton(Row row, DeviceArray<int[]> cells) {
        int[] values = new int[row.call() == Call.SUM ? 0 : row.elements()];
        return switch (row.call()) {
            case READ ->
                () -> {
                    busy.launch();
                    cells.read(0, values);
                };
            case WRITE ->
                () -> {
                    cells.write(0, values);
                    busy.launch();
                };
            case TEMPORARY ->
                () -> {
                    try (var temporary = job.device().array(ElementType.INT, someOf(row.elements()))) {
                        busy.set(0, temporary).launch();
                    }
                };
            case UPLOAD -> () -> cells.write(0, values);
            case DOWNLOAD -> () -> cells.read(0, values);
            case SUM -> {
                DeviceArray<float[]> floats = halves(cells);
                yield () -> expectHalves(floats.sum().doubleValue(), row);
            }
        };
    }

    private static DeviceArray<float[]> halves(DeviceArray<int[]> cells) {
        cells.as(ElementType.FLOAT).fill(0.5f);
        return cells.as(ElementType.FLOAT);
    }

    private static void expectHalves(double sum, Row row) {
        if (sum != row.elements() / 2.0) {
            throw new AssertionError("the sum is " + sum);
        }
    }

    private Runnable jocl(Row row, DeviceArray<int[]> cells) {
        CL.setExceptionsEnabled(true);
        cl_command_queue queue = job.device().unwrap(cl_command_queue.class);
        cl_context context = job.device().unwrap(cl_context.class);
        cl_kernel kernel = busy.unwrap(cl_kernel.class);
        cl_mem memory = cells.unwrap(cl_mem.class);
        long bytes = 4L * row.elements();
        float[] floats = new float[row.elements()];
        Pointer values = Pointer.to(floats);
        long[] one = {1};
        Runnable launch = () -> CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, one, null, 0, null, null);
        Runnable read = () -> CL.clEnqueueReadBuffer(queue, memory, true, 0, bytes, values, 0, null, null);
        Runnable write = () -> CL.clEnqueueWriteBuffer(queue, memory, true, 0, bytes, values, 0, null, null);
        return switch (row.call()) {
            case READ ->
                () -> {
                    launch.run();
                    read.run();
                };
            case WRITE ->
                () -> {
                    write.run();
                    launch.run();
                };
            case TEMPORARY ->
                () -> {
                    cl_mem temporary =
                            CL.clCreateBuffer(context, CL.CL_MEM_READ_WRITE, 4L * someOf(row.elements()), null, null);
                    CL.clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(temporary));
                    launch.run();
                    CL.clReleaseMemObject(temporary);
                };
            case UPLOAD -> write;
            case DOWNLOAD -> read;
            case SUM -> {
                halves(cells);
                yield () -> {
                    read.run();
                    double sum = 0;
                    for (float value : floats) {
                        sum += value;
                    }
                    expectHalves(sum, row);
                };
            }
        };
    }
}
