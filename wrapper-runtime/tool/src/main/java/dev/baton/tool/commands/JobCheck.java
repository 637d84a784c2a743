package dev.baton.tool.commands;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.shims.os.Command;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.jobxml.JobSpec.Warning;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.jobxml.TaskSpec;
import dev.baton.wrapper.kernel.KernelCheck;
import dev.baton.wrapper.kernel.Plan;
import dev.baton.wrapper.process.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** The likely mistakes in a job that reads without error, and what it would run. */
final class JobCheck {
    private static final Pattern FIXED_DEVICE = Pattern.compile(
            "(?i)(?:(?<!\\S)--?[\\w-]*(?:device|gpu|dev)(?:[-_]?(?:id|index|num))?[ =]+|(?:VISIBLE_DEVICES|GPU_DEVICE_NUM|GPU_DEVICE_ORDINAL)=)\\d+");
    private static final Pattern WINDOWS_PATH =
            Pattern.compile("\\b[A-Za-z]:\\\\\\S*|(?<!\\S)\\S*[\\w.]\\\\\\w\\w\\S*");

    final List<Warning> warnings;
    final List<String> errors = new ArrayList<>();
    final List<String> notes = new ArrayList<>();
    final List<String> commands = new ArrayList<>();
    private final JobSpec job;
    private final Commands maker;
    private final boolean windows;
    private final double totalWeight;

    JobCheck(JobSpec job, Commands maker, boolean windows) throws IOException {
        this.job = job;
        this.maker = maker;
        this.windows = windows;
        totalWeight = job.tasks().stream().mapToDouble(TaskSpec::weight).sum();
        warnings = new ArrayList<>(job.warnings());
        for (ProcessSpec daemon : job.daemons()) {
            process(daemon);
        }
        for (TaskSpec task : job.tasks()) {
            if (task instanceof ProcessSpec process) {
                process(process);
            } else if (task instanceof KernelSpec kernel) {
                kernel(kernel);
            }
        }
        warnings.sort(Comparator.comparingInt(Warning::line));
    }

    private void process(ProcessSpec task) throws IOException {
        Command command = maker.of(task, maker.macros(Optional.empty()));
        boolean daemon = task.has(ProcessSpec.Flag.DAEMON);
        StringJoiner line = new StringJoiner(" ", daemon ? "daemon: " : "task: ", "");
        line.add(
                task.execDir().isEmpty()
                        ? ""
                        : "cd " + quoted(command.directory().toString()) + " &&");
        task.setenv()
                .forEach(setting ->
                        line.add(quoted(maker.macros(Optional.empty()).expand(setting))));
        line.add(quoted(task.application()));
        command.arguments().forEach(argument -> line.add(quoted(argument)));
        Map.of("<", task.stdin(), ">>", task.stdout(), "2>>", task.stderr()).entrySet().stream()
                .filter(stream -> !stream.getValue().isEmpty())
                .sorted(Map.Entry.comparingByKey())
                .forEach(stream -> line.add(stream.getKey() + quoted(stream.getValue())));
        commands.add(line.toString().replaceFirst(":  ", ": "));
        if (!Disk.exists(command.program())) {
            warn(
                    task,
                    "the application " + task.application() + " is not here"
                            + (job.unzip().isEmpty() ? "" : ", unless a zip has it"));
        } else if (!windows && !Files.isExecutable(command.program())) {
            warn(task, "the application " + task.application() + " is not executable");
        }
        // A short step beside a long task needs neither file.
        if (!daemon && task.weight() >= totalWeight / 4) {
            if (task.fractionFile().isEmpty()) {
                warn(task, "there is no <fraction_done_filename>, so volunteers see no progress during this task");
            }
            if (task.checkpointFile().isEmpty()) {
                warn(
                        task,
                        "there is no <checkpoint_filename>, so the client never learns that this task has saved its work");
            }
        }
        String text = String.join(
                " ",
                task.application(),
                task.commandLine(),
                task.execDir(),
                String.join(" ", task.setenv()),
                task.stdin(),
                task.stdout(),
                task.checkpointFile(),
                task.fractionFile());
        FIXED_DEVICE
                .matcher(text)
                .results()
                .findFirst()
                .ifPresent(found ->
                        warn(task, "\"" + found.group() + "\" is a hard-coded device number: use $GPU_DEVICE_NUM"));
        WINDOWS_PATH
                .matcher(windows ? "" : text)
                .results()
                .findFirst()
                .ifPresent(found -> warn(task, found.group() + " is a Windows path, in a job for Linux"));
    }

    private void kernel(KernelSpec task) throws IOException {
        for (KernelSpec.Param param : task.params()) {
            if (param.value().isEmpty()) {
                notes.add("each workunit must give --" + param.name()
                        + ": put a sample after -- to check the numbers that need it");
            }
        }
        for (String source : task.sources()) {
            if (!Disk.exists(maker.slot().resolve(source))) {
                warn(task, "the source " + source + " is not here");
            }
        }
        Map<String, Path> inputs = KernelCheck.inputsAtHand(task, maker.slot()::resolve);
        for (KernelSpec.Buffer buffer : task.buffers()) {
            if (!buffer.input().isEmpty() && !inputs.containsKey(buffer.input())) {
                warnings.add(new Warning(buffer.line(), "the input " + buffer.input() + " is not here"));
            }
        }
        try {
            Plan plan = Plan.of(task, name -> Optional.ofNullable(inputs.get(name)));
            commands.add("kernel task: " + plan.schedule() + " of "
                    + KernelSpec.launches(task.step()).stream()
                            .map(KernelSpec.Launch::kernel)
                            .toList() + " from " + task.sources());
        } catch (BatonException e) {
            errors.add(String.valueOf(e.getMessage()));
        }
        if (task.outputs().isEmpty()) {
            warn(task, "no buffer has an output, so this task's work is thrown away");
        }
    }

    private void warn(TaskSpec task, String text) {
        warnings.add(new Warning(task.line(), text));
    }

    private static String quoted(String word) {
        return word.matches("[\\w@%+=:,./$-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
