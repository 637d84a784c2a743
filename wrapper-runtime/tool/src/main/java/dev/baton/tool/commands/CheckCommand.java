package dev.baton.tool.commands;

import dev.baton.BatonException;
import dev.baton.InitData;
import dev.baton.device.Assignment;
import dev.baton.device.DeviceRequest;
import dev.baton.device.DeviceRule;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import dev.baton.tool.compare.Rules;
import dev.baton.tool.packaging.Target;
import dev.baton.wrapper.jobxml.JobReader;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.kernel.KernelCheck;
import dev.baton.wrapper.process.Commands;
import dev.baton.wrapper.run.WrapperOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        description =
                "Reports a job's errors and likely mistakes, compiles its kernels, and prints what it would run. Only errors give status 1.")
final class CheckCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "JOB.XML", description = "The file, or its folder.")
    Path file = Path.of("job.xml");

    @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "The wrapper's arguments, after --.")
    List<String> arguments = new ArrayList<>();

    @Option(names = "--platform", description = "BOINC's name for the platform. Default: this one.")
    String platform = Target.host().toString();

    @Mixin
    Format format = new Format();

    @Override
    public Integer call() throws IOException {
        Path path = Disk.isDirectory(file) ? file.resolve("job.xml") : file;
        Slot slot = new Slot(Durable.directoryOf(path).normalize());
        boolean windows = Target.named(platform).windows();
        List<String> errors = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        List<JobSpec.Warning> warnings = List.of();
        List<String> commands = List.of();
        try {
            Path jobXml = slot.resolve(String.valueOf(path.getFileName()));
            WrapperOptions options = WrapperOptions.parse(arguments);
            JobSpec job = options.withParameters(JobReader.read(jobXml));
            Assignment assignment =
                    DeviceRule.assignment(new DeviceRequest(Optional.empty(), InitData.NONE, false, arguments));
            JobCheck check = new JobCheck(
                    job,
                    new Commands(
                            slot,
                            InitData.NONE,
                            assignment,
                            options.threads(),
                            options.forTasks(job),
                            Platform.current()),
                    windows);
            errors.addAll(check.errors);
            warnings = check.warnings;
            commands = check.commands;
            notes.addAll(check.notes);
            Rules rules = Rules.in(slot.directory());
            // A program may write files that job.xml does not name.
            if (job.processes().isEmpty()) {
                List<String> outputs = new ArrayList<>();
                job.kernelTasks().forEach(task -> outputs.addAll(task.outputs()));
                job.zip().ifPresent(zip -> outputs.add(zip.name()));
                rules.requireOutputs(outputs);
            }
            if (errors.isEmpty() && !job.kernelTasks().isEmpty()) {
                KernelCheck.Findings compiled = CompileCheck.run(jobXml, slot.directory(), arguments);
                errors.addAll(compiled.errors());
                notes.addAll(compiled.notes());
            }
        } catch (BatonException e) {
            errors.add(String.valueOf(e.getMessage()));
        }
        errors.replaceAll(error -> error.replaceFirst("^job\\.xml", Matcher.quoteReplacement(path.toString())));
        List<String> lines = new ArrayList<>(commands);
        notes.forEach(note -> lines.add("note: " + note));
        warnings.forEach(warning -> lines.add("warning: " + path + ", line " + warning.line() + ": " + warning.text()));
        errors.forEach(error -> lines.add("error: " + error));
        lines.add("errors: " + errors.size() + ", warnings: " + warnings.size());
        format.print(
                Format.object("errors", errors, "warnings", warnings, "notes", notes, "commands", commands), lines);
        return errors.isEmpty() ? 0 : 1;
    }
}
