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
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * Starts a job's programs, and reads the files through which they report. A program that can never start is a
 * {@link BatonException}. One that cannot start for want of memory, processes or descriptors is an {@link IOException}.
 */
public record ProcessRunner(
        Slot slot, Log log, Control control, Accounts accounts, Platform platform, Supervisor supervisor) {
    /** Runs a task until it ends or the job is told to stop. */
    public ProcessRun.Result run(ProcessSpec task, Command command, ProcessRun.Listener listener) throws IOException {
        Optional<Path> checkpoint = checkpointFile(task);
        Optional<String> stamp = checkpointStamp(task);
        Optional<ProgressFile> progress = progressFile(task);
        Child child = start(task, command, false);
        return new RunningTask(this, task, child, listener, progress, checkpoint, stamp).await();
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

    private Optional<Path> checkpointFile(ProcessSpec task) throws IOException {
        return task.checkpointFile().isEmpty() ? Optional.empty() : Optional.of(slot.resolve(task.checkpointFile()));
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

    private Optional<ProgressFile> progressFile(TaskSpec task) throws IOException {
        return task instanceof ProcessSpec process && !process.fractionFile().isEmpty()
                ? Optional.of(new ProgressFile(slot.resolve(process.fractionFile()), platform))
                : Optional.empty();
    }
}
