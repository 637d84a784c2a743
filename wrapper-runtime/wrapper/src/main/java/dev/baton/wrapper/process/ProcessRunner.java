package dev.baton.wrapper.process;

import dev.baton.BatonException;
import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.shims.os.Child;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.Platform;
import dev.baton.shims.os.UnrunnableException;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.jobxml.TaskSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * Starts a job's programs, and reads the files through which they report. A program that can never start is a
 * {@link BatonException}. One that cannot start for want of memory, processes or descriptors is an {@link IOException}.
 */
public final class ProcessRunner {
    private final Slot slot;
    private final Log log;
    private final Control control;
    private final Accounts accounts;
    private final Platform platform;
    private final Supervisor supervisor;

    /** Each name is resolved once, before its task runs: on Windows, a file that a task holds open may not be read. */
    private final Map<String, Path> checkpointFiles = new HashMap<>();

    public ProcessRunner(
            Slot slot, Log log, Control control, Accounts accounts, Platform platform, Supervisor supervisor) {
        this.slot = slot;
        this.log = log;
        this.control = control;
        this.accounts = accounts;
        this.platform = platform;
        this.supervisor = supervisor;
    }

    /** Runs a task until it ends or the job is told to stop. */
    public ProcessRun.Result run(ProcessSpec task, Command command, ProcessRun.Listener listener) throws IOException {
        TaskFiles files = new TaskFiles(progressFile(task), checkpointFile(task), platform);
        Child child = start(task, command, false);
        return new RunningTask(log, control, accounts, supervisor, task, files, listener).await(child);
    }

    public Child startDaemon(ProcessSpec daemon, Command command) throws IOException {
        return start(daemon, command, true);
    }

    private Child start(ProcessSpec task, Command command, boolean daemon) throws IOException {
        try {
            Child child = daemon ? supervisor.start(command) : supervisor.startTask(command);
            log.line("started " + task.application() + " (" + command.line() + ") as process " + child.pid());
            return child;
        } catch (UnrunnableException e) {
            throw new BatonException(
                    Disk.exists(command.program())
                            ? "the task " + task.application() + " cannot start: " + e.getMessage()
                            : "the application " + task.application() + " is missing (" + command.program() + ")",
                    e);
        }
    }

    /** A value that changes with each of the task's checkpoints; empty if it has none. */
    public Optional<String> checkpointStamp(ProcessSpec task) throws IOException {
        Optional<Path> file = checkpointFile(task);
        return file.isPresent() ? platform.stampOf(file.get()) : Optional.empty();
    }

    private Optional<Path> checkpointFile(ProcessSpec task) {
        return task.checkpointFile().isEmpty()
                ? Optional.empty()
                : Optional.of(checkpointFiles.computeIfAbsent(task.checkpointFile(), slot::resolve));
    }

    /** What the progress file that an earlier run left says, if anything. */
    public OptionalDouble leftProgress(TaskSpec task) throws IOException {
        Optional<ProgressFile> file = progressFile(task);
        return file.isPresent() ? file.get().read() : OptionalDouble.empty();
    }

    /** Deletes the progress file that an earlier run or task left, and returns whether the task declares one. */
    public boolean clearProgress(TaskSpec task) throws IOException {
        Optional<ProgressFile> file = progressFile(task);
        if (file.isPresent()) {
            Durable.delete(file.get().path());
        }
        return file.isPresent();
    }

    private Optional<ProgressFile> progressFile(TaskSpec task) {
        return task instanceof ProcessSpec process && !process.fractionFile().isEmpty()
                ? Optional.of(new ProgressFile(slot.resolve(process.fractionFile()), platform))
                : Optional.empty();
    }
}
