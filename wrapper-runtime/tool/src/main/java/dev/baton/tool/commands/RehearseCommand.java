package dev.baton.tool.commands;

import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Jvm;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import dev.baton.testkit.Place;
import dev.baton.tool.compare.Rules;
import dev.baton.tool.packaging.JobFolder;
import dev.baton.tool.packaging.LinkedApp;
import dev.baton.tool.rehearsal.Measurements;
import dev.baton.tool.rehearsal.Rehearsal;
import dev.baton.tool.rehearsal.Workunit;
import dev.baton.wrapper.process.CommandLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rehearse",
        description =
                "Runs a job, a linked app or a packaged app version through a suspension, a quit, a kill, a TERM, changes of device and other orders of its threads, and compares its results with an unbroken run's.")
final class RehearseCommand implements Callable<Integer> {
    @Mixin
    AppOptions options = new AppOptions();

    @Option(names = "--cmdline", paramLabel = "TEXT", description = "The workunit's command line.")
    String commandLine = "";

    @Option(
            names = "--memory-bound",
            paramLabel = "BYTES",
            description =
                    "The workunit's rsc_memory_bound, which is a linked app's heap. Default: none, and a heap of 5e8.")
    double memoryBound;

    @Option(
            names = "--disk-bound",
            paramLabel = "BYTES",
            description = "The workunit's rsc_disk_bound. A run that passes it fails. Default: none.")
    double diskBound;

    @Option(
            names = "--swap",
            paramLabel = "BYTES",
            description =
                    "The swap that the job's virtual size must fit in, or 0 for no limit. Default: 2 GiB, not counting a GPU driver's share or the memory bound.")
    @Nullable
    Double swap;

    @Option(
            names = "--save",
            paramLabel = "FILE",
            description = "Where to write the measurements, if the job passes, for 'baton deploy --rehearsal'.")
    @Nullable
    Path save;

    @Mixin
    Format format = new Format();

    @Override
    public Integer call() throws IOException {
        Workunit workunit = workunit();
        if (save != null) {
            Format.directory(Durable.directoryOf(save));
        }
        Path work = Files.createTempDirectory("baton-rehearsal");
        Rehearsal.Findings findings = new Rehearsal(
                        workunit, work, Place.available(), Platform.current(), Clock.SYSTEM, System.err::println)
                .run(commandLine);
        Measurements measured = findings.measurements();
        List<String> lines = new ArrayList<>();
        for (Rehearsal.Event event : findings.events()) {
            lines.add(event.action() + " at " + Math.round(100 * event.progress()) + "%: "
                    + Text.fixed(event.lostSeconds(), 1) + " s of work lost");
        }
        findings.notes().forEach(note -> lines.add("note: " + note));
        findings.problems().forEach(problem -> lines.add("FAILED: " + problem));
        if (findings.problems().isEmpty()) {
            Durable.deleteTree(work);
            lines.add((findings.exact() ? "Identical to" : "In agreement, by " + Rules.FILE + ", with")
                    + " the unbroken run: "
                    + String.join(", ", findings.outputs().keySet()));
            lines.add("Measured on " + measured.device() + ": " + Text.fixed(measured.seconds(), 1) + " s, "
                    + Text.fixed(measured.cpuShare(), 2) + " of a core, " + Text.size(measured.memory())
                    + " of memory, " + Text.size(measured.disk()) + " of disk");
            lines.add("For the workunit: <rsc_memory_bound>" + measured.memoryBound()
                    + "</rsc_memory_bound> <rsc_disk_bound>" + measured.diskBound() + "</rsc_disk_bound>");
            if (save == null) {
                lines.add("To have 'baton deploy' set the limits from these, rehearse with --save FILE");
            } else {
                measured.write(save);
                lines.add("Saved for: baton deploy --rehearsal " + save);
            }
        } else {
            lines.add("The runs are kept in " + work);
        }
        format.print(
                Format.object(
                        "passed",
                        findings.problems().isEmpty(),
                        "findings",
                        findings,
                        "rscMemoryBound",
                        measured.memoryBound(),
                        "rscDiskBound",
                        measured.diskBound()),
                lines);
        return findings.problems().isEmpty() ? 0 : 1;
    }

    private Workunit workunit() throws IOException {
        List<String> arguments = CommandLine.split(commandLine);
        Map<String, Long> bounds =
                new TreeMap<>(Map.of("rsc_memory_bound", (long) memoryBound, "rsc_disk_bound", (long) diskBound));
        bounds.values().removeIf(bytes -> bytes <= 0);
        OptionalLong swapBytes = swap == null ? OptionalLong.empty() : OptionalLong.of(swap.longValue());
        Path directory = options.directory;
        if (directory != null
                && Disk.exists(directory.resolve("version.xml"))
                && !Disk.exists(directory.resolve("job.xml"))) {
            return new Workunit(
                    JobFolder.ofVersion(options.inputs, options.outputs),
                    arguments,
                    Optional.of(directory),
                    bounds,
                    swapBytes);
        }
        Optional<LinkedApp> app = options.app();
        List<String> command = new ArrayList<>(
                app.isPresent()
                        ? app.get().command()
                        : List.of(Jvm.java()
                                .resolveSibling(Platform.current().programName("baton-wrapper"))
                                .toString()));
        command.addAll(arguments);
        return new Workunit(options.folder(), command, Optional.empty(), bounds, swapBytes);
    }
}
