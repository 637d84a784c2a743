package dev.baton.bench;

import java.nio.file.Files;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The cost of a step through each host: a long run less a short one, which takes start-up away. */
final class LaunchBench {
    private static final int ITEMS = 64;
    private static final List<String> HOSTS =
            List.of("C", "JOCL, queued", "JOCL, waiting", "Aparapi", "Linked app", "Kernel task");

    private final Bench bench;
    private final Table table;
    private final Map<String, byte[]> results = new HashMap<>();

    LaunchBench(Bench bench, Table table) {
        this.bench = bench;
        this.table = table;
    }

    void run() throws Exception {
        measure("Empty kernel", 300_000, 0);
        measure("Short kernel", 20_000, 1000);
        measure("Long kernel", 700, 30_000);
    }

    private void measure(String kernel, int steps, int rounds) throws Exception {
        for (String host : HOSTS) {
            run(host, 1, rounds);
        }
        for (int round = 0; round < 3; round++) {
            for (String host : HOSTS) {
                Meter.Run base = run(host, steps / 10, rounds);
                Meter.Run whole = run(host, steps + steps / 10, rounds);
                table.add(
                        kernel + ": host thread's CPU, µs a step",
                        host,
                        1000 * (whole.hostMillis() - base.hostMillis()) / steps);
                table.add(kernel + ": steps a second", host, 1000 * steps / (whole.millis() - base.millis()));
            }
        }
    }

    private Meter.Run run(String host, int steps, int rounds) throws Exception {
        List<String> command =
                switch (host) {
                    case "C" -> List.of(bench.work.resolve("host").toString(), "" + steps, "" + rounds, "" + ITEMS);
                    case "JOCL, queued" -> Bench.java(JoclHost.class, "loop", steps, rounds, ITEMS, 256);
                    case "JOCL, waiting" -> Bench.java(JoclHost.class, "loop", steps, rounds, ITEMS, 1);
                    case "Aparapi" -> Bench.java(AparapiHost.class, steps, rounds, ITEMS);
                    case "Linked app" -> Bench.java(LinkedHost.class, steps, rounds, ITEMS);
                    default -> List.of(Bench.WRAPPER.toString());
                };
        Meter.Run[] run = new Meter.Run[1];
        bench.inSlot(command, Bench.kernelTask(steps, rounds, ITEMS, ITEMS, "cells"), client -> {
            // One thread stands for the device, so that the host has a core to itself, as it has beside a GPU.
            client.environment("POCL_MAX_PTHREAD_COUNT", "1").set("project_dir", bench.work);
            run[0] = Meter.run(client, !host.equals("C"));
            byte[] cells = Files.readAllBytes(client.slot().resolve("cells"));
            if (!Arrays.equals(cells, results.computeIfAbsent(steps + " " + rounds, key -> cells))) {
                throw new IllegalStateException(host + " has another result than the C host");
            }
        });
        return run[0];
    }
}
