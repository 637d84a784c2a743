package dev.baton.bench;

import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import dev.baton.testkit.Place;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The wrapper at the usual size and at ten times that. */
final class GrowthBench {
    private final Bench bench;
    private final Table table;
    private int scale;

    GrowthBench(Bench bench, Table table) {
        this.bench = bench;
        this.table = table;
    }

    void run() throws Exception {
        for (int times : List.of(1, 10)) {
            scale = times;
            measure("100 tasks", Bench.TRUE.repeat(100 * scale), client -> {});
            Path zip = SampleData.zip(bench.newDirectory(), 1000 * scale, 2000);
            String unzip = "<unzip_input><zipfilename>in.zip</zipfilename></unzip_input>";
            measure(
                    "1,000 files unzipped",
                    unzip + Bench.TRUE,
                    client -> Files.createLink(client.output("in.zip"), zip));
            measure(
                    "1,000 files zipped",
                    shell("ln " + zip.getParent() + "/*.dat .", "")
                            + "<zip_output><zipfilename>out.zip</zipfilename><filename>dat</filename></zip_output>",
                    client -> {});
            measure("1,000 files in a GPU job's slot", Bench.TRUE, client -> {
                Durable.copyTree(zip.getParent(), client.slot());
                client.moveTo(Place.gpu("NVIDIA", 0));
            });
            Path progress =
                    Files.writeString(bench.newDirectory().resolve("done"), "0.1234567\n".repeat(1_000_000 * scale));
            measure(
                    "A progress file of 10 MB, for 1 s",
                    shell("ln " + progress + " .; sleep 1", "<fraction_done_filename>done</fraction_done_filename>"),
                    client -> {});
            state();
        }
    }

    private static String shell(String script, String tags) {
        return "<task><application>/bin/sh</application><command_line>-c '" + script + "'</command_line>" + tags
                + "</task>";
    }

    private void measure(String what, String tasks, Bench.Trial prepare) throws Exception {
        for (int round = 0; round < 3; round++) {
            bench.inSlot(List.of(Bench.WRAPPER.toString()), tasks, client -> {
                prepare.run(client);
                Platform.current().syncChanges(List.of(bench.work), 0);
                Meter.Run run = Meter.run(client, true);
                add(what, run.millis(), run.megabytes());
            });
        }
    }

    /** PoCL's device memory is in the process too, so one extra copy shows as twice the state. */
    private void state() throws Exception {
        bench.inSlot(
                List.of(Bench.WRAPPER.toString()),
                Bench.kernelTask(1L << 40, 1000, 64, 62_500_000L * scale, ""),
                client -> {
                    client.set("checkpoint_period", 1).start().awaitCheckpoint().awaitCheckpoint();
                    double megabytes =
                            Platform.current().peakMemory(client.process().pid()) / 1e6;
                    client.quit();
                    client.set("checkpoint_period", 600);
                    double began = Meter.now();
                    client.start().awaitLog("resuming").quit();
                    add("250 MB of state, restored and saved", Meter.now() - began, megabytes);
                });
    }

    private void add(String what, double millis, double megabytes) {
        table.add(what, scale + "×, ms", millis);
        table.add(what, scale + "×, MB", megabytes);
    }
}
