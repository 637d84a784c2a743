package dev.baton.bench;

import dev.baton.shims.os.Platform;
import dev.baton.testkit.StandInClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.DoubleStream;

/** The wrapper, as distributed and as packaged, beside the stock one. They take turns. */
final class WrapperBench {
    private static final String CLOCK = "<task><application>date</application><command_line>+%s.%N</command_line>"
            + "<stdout_filename>clock</stdout_filename></task>\n";
    private static final String SLEEP =
            "<task><application>sleep</application><command_line>600</command_line></task>\n";

    private final Bench bench;
    private final Table table;
    private final Map<String, Path> wrappers = new LinkedHashMap<>();
    private final Random random = new Random(1);

    private interface Measure {
        void take(String wrapper, StandInClient client) throws Exception;
    }

    WrapperBench(Bench bench, Optional<Path> stock, Table table) throws Exception {
        this.bench = bench;
        this.table = table;
        stock.ifPresent(path -> wrappers.put("Stock", path));
        wrappers.put("Distributed", Bench.WRAPPER);
        Path main = bench.pack("1.00", "job-samples/two-tasks");
        wrappers.put("Packaged", main);
        // The first job unpacks the runtime.
        bench.inSlot(
                List.of(main.toString()), Bench.TRUE, client -> client.start().awaitSuccess());
    }

    private void each(int rounds, String tasks, Measure measure) throws Exception {
        for (int round = 0; round < rounds; round++) {
            for (Map.Entry<String, Path> wrapper : wrappers.entrySet()) {
                bench.inSlot(
                        List.of(wrapper.getValue().toString()),
                        tasks,
                        client -> measure.take(wrapper.getKey(), client));
            }
        }
    }

    /** Runs the job, and returns when each of its clock tasks ran and when it ended, counted from its start. */
    private static double[] clocks(StandInClient client) throws Exception {
        double began = Meter.now();
        client.start().process().waitFor();
        double ended = Meter.now();
        DoubleStream tasks =
                client.awaitSuccess().read("clock").lines().mapToDouble(line -> 1000 * Double.parseDouble(line));
        return DoubleStream.concat(tasks, DoubleStream.of(ended))
                .map(time -> time - began)
                .toArray();
    }

    void starts() throws Exception {
        each(11, CLOCK, (wrapper, client) -> {
            double[] times = clocks(client);
            table.add("Start to first child, ms", wrapper, times[0]);
            table.add("One-task job, start to exit, ms", wrapper, times[1]);
        });
        each(3, CLOCK.repeat(11), (wrapper, client) -> {
            double[] times = clocks(client);
            table.add("Each further task, ms", wrapper, (times[10] - times[0]) / 10);
        });
    }

    private static long sleeper(StandInClient client) throws Exception {
        client.start()
                .await(
                        "the task starts",
                        () -> client.processes().stream()
                                .anyMatch(process ->
                                        process.info().command().orElse("").endsWith("/sleep")));
        return client.process().children().findFirst().orElseThrow().pid();
    }

    void control() throws Exception {
        each(31, SLEEP, (wrapper, client) -> {
            long child = sleeper(client);
            table.add("Suspend, ms", wrapper, latency(client, client::suspend, () -> Meter.stopped(child)));
            table.add("Resume, ms", wrapper, latency(client, client::resume, () -> !Meter.stopped(child)));
            table.add(
                    "Quit, ms",
                    wrapper,
                    latency(client, () -> CompletableFuture.runAsync(client::quit), () -> !client.running()));
        });
    }

    /** Asks at a random point of the wrapper's cycle. */
    private double latency(StandInClient client, Runnable request, BooleanSupplier done) throws Exception {
        Thread.sleep(100 + random.nextInt(1000));
        request.run();
        double asked = Meter.now();
        return Meter.when(client, done) - asked;
    }

    void idle() throws Exception {
        idle(new LinkedHashMap<>());
    }

    /** Starts the wrappers one inside the other, so that they are all measured over the same minutes. */
    private void idle(Map<String, Long> pids) throws Exception {
        if (pids.size() < wrappers.size()) {
            String next = List.copyOf(wrappers.keySet()).get(pids.size());
            bench.inSlot(List.of(wrappers.get(next).toString()), SLEEP, client -> {
                sleeper(client);
                pids.put(next, client.process().pid());
                idle(pids);
            });
            return;
        }
        Thread.sleep(1000);
        cpuShare("Idle CPU in the first minute, % of a core", pids);
        Thread.sleep(240_000);
        cpuShare("Idle CPU after five minutes, %", pids);
        List<Process> crowd = new ArrayList<>();
        try {
            while (crowd.size() < 1000) {
                crowd.add(new ProcessBuilder("sleep", "600").inheritIO().start());
            }
            cpuShare("The same with 1,000 other processes, %", pids);
        } finally {
            crowd.forEach(Process::destroy);
        }
        pids.forEach((wrapper, pid) -> table.add(
                "Peak resident memory, MB", wrapper, Platform.current().peakMemory(pid) / 1e6));
    }

    private void cpuShare(String row, Map<String, Long> pids) throws InterruptedException {
        Map<String, Double> before = new HashMap<>();
        pids.forEach((wrapper, pid) -> before.put(wrapper, Meter.cpu(pid)));
        Thread.sleep(60_000);
        pids.forEach((wrapper, pid) -> table.add(row, wrapper, (Meter.cpu(pid) - before.get(wrapper)) / 600));
    }

    void zips() throws Exception {
        zips("200 MB in 50 files", 50, 4_000_000);
        zips("200 MB in one file", 1, 200_000_000);
        zips("4 MB in 2,000 files", 2000, 2000);
    }

    private void zips(String what, int files, int bytes) throws Exception {
        Path zip = SampleData.zip(bench.newDirectory(), files, bytes);
        each(
                files < 100 ? 3 : 7,
                "<unzip_input><zipfilename>in.zip</zipfilename></unzip_input>\n" + CLOCK,
                (wrapper, client) -> {
                    Files.createLink(client.output("in.zip"), zip);
                    table.add("Unzip " + what + ", start to first child, ms", wrapper, clocks(client)[0]);
                });
        String link = "<task><application>sh</application><command_line>-c 'ln " + zip.getParent()
                + "/*.dat .'</command_line></task>\n";
        String output =
                "<zip_output>\n<zipfilename>out.zip</zipfilename>\n<filename>\\.dat$</filename>\n</zip_output>\n";
        // The stock wrapper takes most of a minute for the large ones.
        each(files < 100 ? 1 : 3, link + CLOCK + output, (wrapper, client) -> {
            Files.createSymbolicLink(client.slot().resolve("sh"), Path.of("/bin/sh"));
            Path result = client.output("out.zip");
            double appeared = Meter.when(client.start(), () -> Files.exists(result));
            table.add(
                    "Zip " + what + ", task's end to zip, ms",
                    wrapper,
                    appeared - 1000 * Double.parseDouble(client.awaitSuccess().read("clock")));
            table.add("Zip " + what + ", size, MB", wrapper, Files.size(result) / 1e6);
        });
    }
}
