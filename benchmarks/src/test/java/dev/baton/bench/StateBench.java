package dev.baton.bench;

import java.nio.file.Files;
import java.util.List;

/** Checkpoints and restarts, through a linked app and a kernel task, beside the plain way. */
final class StateBench {
    static final int SAVES = 5;
    private static final long FOR_EVER = 1L << 40;

    private final Bench bench;
    private final Table table;

    StateBench(Bench bench, Table table) {
        this.bench = bench;
        this.table = table;
    }

    void run() throws Exception {
        for (int round = 0; round < 5; round++) {
            for (int megabytes : List.of(24, 256)) {
                String pause = "Pause for a checkpoint of " + megabytes + " MB, ms";
                String restore = "Restore " + megabytes + " MB, ms";
                int cells = megabytes * 250_000;
                bench.inSlot(Bench.java(JoclHost.class, "state", cells), "", client -> {
                    Meter.run(client, true);
                    table.add(pause, "Plain JOCL", Meter.logged(client, "paused "));
                    table.add(restore, "Plain JOCL", Meter.logged(client, "restored "));
                });
                measure("Linked app", Bench.java(LinkedHost.class, FOR_EVER, 1000, 64, cells), cells, pause, restore);
                measure("Kernel task", List.of(Bench.WRAPPER.toString()), cells, pause, restore);
            }
        }
    }

    private void measure(String host, List<String> command, int cells, String pause, String restore) throws Exception {
        bench.inSlot(command, Bench.kernelTask(FOR_EVER, 1000, 64, cells, ""), client -> {
            client.set("checkpoint_period", 1)
                    .environment("POCL_KERNEL_CACHE", "0")
                    .start();
            double opened = Meter.whenLogged(client, "device: ");
            table.add("Program ready by compiling, ms", host, Meter.whenLogged(client, "compiled in") - opened);
            for (int i = 1; i < SAVES; i++) {
                client.awaitCheckpoint();
            }
            client.quit();
            table.add(pause, host, Meter.logged(client, "a mean pause of "));
            Files.delete(client.slot().resolve("stderr.txt"));
            opened = Meter.whenLogged(client.start(), "device: ");
            double ready = Meter.whenLogged(client, "from the kernel cache");
            table.add(restore, host, Meter.whenLogged(client, "resuming") - ready);
            table.add("Program ready after a restart, ms", host, ready - opened);
        });
    }
}
