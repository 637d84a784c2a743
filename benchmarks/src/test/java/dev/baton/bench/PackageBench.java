package dev.baton.bench;

import dev.baton.Baton;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** What a volunteer pays for a wrapped job and for a linked app: the download, the disk, the first job and the memory. */
final class PackageBench {
    private static final String WAIT = "<task><application>/bin/sleep</application><command_line>600</command_line>"
            + "<stdout_filename>out</stdout_filename></task>\n";

    private final Bench bench;
    private final Table table;
    private final Path zip;

    /** A linked app that finishes at once, or with an argument waits. */
    public static final class App {
        private App() {}

        public static void main(String[] args) {
            Baton.run(args, job -> {
                job.loop(args.length == 0 ? 1 : 6000, step -> LockSupport.parkNanos(args.length * 100_000_000L));
                job.output("out").write("done");
            });
        }
    }

    PackageBench(Bench bench, Table table) throws IOException {
        zip = SampleData.zip(bench.newDirectory(), 10, 100_000);
        this.bench = bench;
        this.table = table;
    }

    void run() throws Exception {
        Path job = bench.newDirectory();
        Path[] wrapped = new Path[2];
        Path[] linked = new Path[2];
        for (int version = 0; version < 2; version++) {
            Files.writeString(job.resolve("job.xml"), "<job_desc>" + WAIT.repeat(version + 1) + "</job_desc>");
            wrapped[version] = bench.pack("1.0" + version, job);
            linked[version] = bench.pack(
                    "1.0" + version, "--jar", jar(version), "--main-class", App.class.getName(), "--output=out");
        }
        measure("Wrapped job", wrapped[0], wrapped[1]);
        measure("Linked app", linked[0], linked[1]);
        memory("Wrapped job", "Peak resident memory in 3 s, MB", List.of(wrapped[0].toString()), WAIT);
        String unzip = "<unzip_input><zipfilename>in.zip</zipfilename></unzip_input>\n";
        memory("Wrapped job", "The same with an input zip, MB", List.of(wrapped[0].toString()), unzip + WAIT);
        memory("Linked app", "Peak resident memory in 3 s, MB", List.of(linked[0].toString(), "wait"), "");
    }

    private Path jar(int version) throws IOException {
        Path jar = bench.newDirectory().resolve("app.jar");
        String name = App.class.getName().replace('.', '/') + ".class";
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
            out.setComment("version " + version);
            out.putNextEntry(new ZipEntry(name));
            Files.copy(Path.of("benchmarks/target/test-classes", name), out);
        }
        return jar;
    }

    /** Takes the launchers of two versions. */
    private void measure(String column, Path first, Path next) throws Exception {
        Path version = Durable.directoryOf(first);
        long download = Disk.sizeBelow(version);
        long update = 0;
        for (Path file : Durable.list(Durable.directoryOf(next))) {
            update += Disk.exists(version.resolve(file.getFileName())) ? 0 : Files.size(file);
        }
        table.add("Download, MB", column, download / 1e6);
        table.add("Download of the next version, KB", column, update / 1e3);
        for (int round = 0; round <= 11; round++) {
            String row = round == 0 ? "The first job, with unpacking, ms" : "A later job, start to exit, ms";
            bench.inSlot(List.of(first.toString()), Bench.TRUE, client -> {
                double began = Meter.now();
                client.start().process().waitFor();
                table.add(row, column, Meter.now() - began);
                client.awaitSuccess();
            });
        }
        table.add("Unpacked beside the download, MB", column, (Disk.sizeBelow(version) - download) / 1e6);
    }

    private void memory(String column, String row, List<String> command, String tasks) throws Exception {
        for (int round = 0; round < 3; round++) {
            bench.inSlot(command, tasks, client -> {
                Files.createLink(client.output("in.zip"), zip);
                client.start();
                Thread.sleep(3000);
                table.add(
                        row,
                        column,
                        Platform.current().peakMemory(client.process().pid()) / 1e6);
            });
        }
    }
}
