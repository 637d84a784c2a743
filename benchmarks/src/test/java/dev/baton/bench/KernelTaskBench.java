package dev.baton.bench;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Each feature of a kernel task, as a whole job and through the tool, at the usual size and at ten times that. */
final class KernelTaskBench {
    private static final String SOURCE = """
            typedef struct { int step; float4 gain; } Rule;
            kernel void add(global int *cells, int n) { cells[get_global_id(0)] += n; }
            kernel void rule(global int *cells, Rule rule) { cells[get_global_id(0)] += rule.step; }
            kernel void tile(global int *cells, local int *tile) { tile[0] = cells[0]; cells[0] = tile[0] + 1; }
            kernel void find(ulong from, uint mask, global ulong *found, global uint *counter, uint room) {
                ulong n = from + get_global_id(0);
                if (((n * 0x9E3779B97F4A7C15UL) >> 32 & mask) == 0) {
                    uint at = atomic_inc(counter);
                    if (at < room) found[at] = n;
                }
            }
            """;

    private static final String BUFFERS = """
            <source>k.cl</source><buffer name="cells" type="int" count="128" output="out"/>
            <buffer name="zeros" type="int" count="128"/><local name="tile" type="int" count="1"/>""";

    private static final String ADD = launch("add", "64", "cells $STEP");

    private final Bench bench;
    private final Table table;
    private int scale;

    KernelTaskBench(Bench bench, Table table) {
        this.bench = bench;
        this.table = table;
    }

    void run() throws Exception {
        for (int times : List.of(1, 10)) {
            scale = times;
            steps();
            sizes();
            tool();
        }
    }

    private static String launch(String kernel, String global, String arguments) {
        return "<launch kernel='" + kernel + "' global='" + global + "' args='" + arguments + "'/>";
    }

    private static String repeat(int count, IntFunction<String> element) {
        return IntStream.range(0, count).mapToObj(element).collect(Collectors.joining("\n"));
    }

    private void steps() throws Exception {
        String steps = "<steps>" + 10_000 * scale + "</steps>";
        job("10,000 steps with `$STEP`", steps + ADD);
        job(
                "The same, with arithmetic in the size and the argument",
                steps + "<launch kernel='add' global='$(roundup(1 + STEP % 100, 64))' local='64'"
                        + " args='cells $((STEP * 7919 + 13) % 1009 - STEP / 3)'/>");
        job("The same, with a struct", steps + launch("rule", "64", "cells {int($STEP) float4(1)}"));
        job("The same, with local memory", steps + launch("tile", "1", "cells tile"));
        job("The same, with a swap", steps + ADD + "<swap buffers='cells zeros'/>");
        job("The same, reading a flag at each step", steps + ADD + "<stop_when buffer='zeros'/>");
        job("The same, reading it at every 100th", steps + ADD + "<stop_when buffer='zeros' every='100'/>");
    }

    private void sizes() throws Exception {
        job("One step", "<steps>1</steps>" + ADD);
        job("A range of 200 million, with 200 hits", search(200_000_000, (1 << 20) - 1));
        job("A range of 4 million, with 250,000 hits", search(4_000_000, 15));
        job(
                "An input of 16 MB that gives the count",
                "<buffer name='big' type='int' input='in'/><steps>1</steps>" + launch("add", "$(big.count)", "big 1"));
        job("100 parameters and launches", manyLaunches());
        job("10 irregular sizes, checked for ten million steps", irregularSizes());
        job("3 programs", manyPrograms());
    }

    private String search(long count, int mask) {
        return "<hits name='found' type='ulong' output='hits'/><range count='" + count * scale + "'/>"
                + "<launch kernel='find' global='$COUNT' local='64' args='$FROM " + mask
                + " found found.counter found.capacity'/>";
    }

    private String manyLaunches() {
        return "<steps>10</steps>"
                + repeat(
                        100 * scale,
                        i -> "<param name='p" + i + "' default='" + i + "'/>"
                                + launch("add", "64", "cells $(p" + i + " + STEP)"));
    }

    /** The task stops after its first step, so the time is that of the check. */
    private String irregularSizes() {
        return "<steps>1e7</steps><stop_when buffer='cells'/>"
                + repeat(
                        10 * scale,
                        i -> launch("add", "$(STEP - STEP / K * K + 1)".replace("K", "" + (i + 2)), "cells 1"));
    }

    private String manyPrograms() {
        return "<steps>1</steps>"
                + repeat(
                        3 * scale,
                        i -> "<program name='p" + i + "'><source>k.cl</source><build_options>-DP=" + i
                                + "</build_options></program>"
                                + ADD.replace("<launch", "<launch program='p" + i + "'"));
    }

    private static String task(String elements) {
        return "<kernel_task>" + BUFFERS + elements + "</kernel_task>";
    }

    /** The second run counts, which finds its kernels in the caches. */
    private void job(String what, String elements) throws Exception {
        boolean compiles = scale == 1 || elements.contains("<program");
        for (int round = compiles ? 0 : 1; round < 2; round++) {
            boolean counts = round == 1;
            bench.inSlot(List.of(Bench.WRAPPER.toString()), task(elements), client -> {
                Files.writeString(client.slot().resolve("k.cl"), SOURCE);
                try (var input = new RandomAccessFile(client.output("in").toFile(), "rw")) {
                    input.setLength(16_000_000L * scale);
                }
                Meter.Run run = Meter.run(client.set("project_dir", bench.work), true);
                if (counts) {
                    table.add(what, scale + "×, ms", run.millis());
                    table.add(what, scale + "×, MB", run.megabytes());
                }
            });
        }
    }

    private void tool() throws Exception {
        Path launches = folder(manyLaunches());
        // The driver's cache is then warm.
        Bench.baton("check", launches);
        time("`baton check`, 100 parameters and launches", "check", launches);
        time("`baton run`, the same", "run", launches);
        if (scale == 1) {
            time("`baton rehearse`, a range of 2 billion", "rehearse", folder(search(2_000_000_000, (1 << 20) - 1)));
        }
    }

    private Path folder(String elements) throws IOException {
        Path folder = bench.newDirectory();
        Files.writeString(folder.resolve("k.cl"), SOURCE);
        Files.writeString(folder.resolve("job.xml"), "<job_desc>" + task(elements) + "</job_desc>");
        return folder;
    }

    private void time(String what, Object... arguments) throws Exception {
        double began = Meter.now();
        Bench.baton(arguments);
        table.add(what, scale + "×, ms", Meter.now() - began);
    }
}
