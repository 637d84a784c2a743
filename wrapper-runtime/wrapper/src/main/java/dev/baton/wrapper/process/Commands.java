package dev.baton.wrapper.process;

import dev.baton.InitData;
import dev.baton.device.Assignment;
import dev.baton.device.DeviceInfo;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.Platform;
import dev.baton.shims.os.Priority;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.jobxml.ProcessSpec.Flag;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Turns a task into the command that runs it.
 *
 * @param passedOn the wrapper's arguments for tasks with {@code append_cmdline_args}
 */
public record Commands(
        Slot slot, InitData initData, Assignment assignment, int threads, List<String> passedOn, Platform platform) {

    public Macros macros(Optional<DeviceInfo> device) {
        return Macros.of(slot.directory(), initData.text("project_dir").orElse("."), threads, assignment, device);
    }

    public Command of(ProcessSpec task, Macros macros) throws IOException {
        UnaryOperator<String> resolver = name -> slot.physicalName(name)
                .replace(File.separatorChar, '/')
                .replace('/', task.has(Flag.FORWARD_SLASHES) ? '/' : File.separatorChar);
        List<String> arguments = new ArrayList<>();
        for (String word : CommandLine.split(task.commandLine())) {
            arguments.add(macros.expand(word, resolver, false));
        }
        String line = macros.expand(task.commandLine(), resolver, true);
        if (task.has(Flag.APPEND_CMDLINE_ARGS) && !passedOn.isEmpty()) {
            for (String word : CommandLine.split(CommandLine.join(passedOn))) {
                arguments.add(Macros.NONE.expand(word, resolver, false));
            }
            line += " " + Macros.NONE.expand(CommandLine.join(passedOn), resolver, true);
        }
        Environment environment = new Environment(System.getenv(), platform.variableNames());
        for (String setting : task.setenv()) {
            environment.set(setting, macros);
        }
        Path directory = slot.file(macros.expand(task.execDir()));
        return new Command(
                program(macros.expand(task.application()), directory),
                arguments,
                line,
                environment.changes(),
                directory,
                file(task.stdin()),
                file(task.stdout()),
                file(task.stderr()),
                slot.file(Slot.LOG),
                priority(task));
    }

    /** The slot's file of that name; or the one in {@code exec_dir}, which is where the stock wrapper ends up looking. */
    private Path program(String name, Path directory) throws IOException {
        Path inSlot = slot.resolve(name);
        return Disk.exists(inSlot) || !Disk.exists(directory.resolve(name)) ? inSlot : directory.resolve(name);
    }

    private Optional<Path> file(String logicalName) {
        return logicalName.isEmpty() ? Optional.empty() : Optional.of(slot.resolve(logicalName));
    }

    /** The volunteer's setting wins. A GPU job keeps what the client gave it, so that it can feed the GPU. */
    private Priority priority(ProcessSpec task) {
        boolean gpu = assignment.gpuNumber().isPresent();
        int special = gpu ? (int) initData.number("process_priority_special", -1) : -1;
        int volunteer = special >= 0 ? special : (int) initData.number("process_priority", -1);
        if (initData.number("no_priority_change", 0) != 0
                || (gpu && special < 0 && task.priority().isEmpty())) {
            return Priority.INHERITED;
        }
        return switch (volunteer >= 0 ? volunteer + 1 : task.priority().orElse(1)) {
            case 1 -> Priority.LOWEST;
            case 2 -> Priority.LOW;
            case 3 -> Priority.NORMAL;
            case 4 -> Priority.HIGH;
            case 5 -> Priority.HIGHEST;
            default -> Priority.INHERITED;
        };
    }
}
