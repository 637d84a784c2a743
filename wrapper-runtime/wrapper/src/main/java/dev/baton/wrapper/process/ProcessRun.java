package dev.baton.wrapper.process;

import dev.baton.BatonException;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Session;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Child;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.jobxml.ProcessSpec.Flag;
import dev.baton.wrapper.jobxml.TaskSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One run of a process task, from its start until it ends or the job is told to stop. */
public final class ProcessRun {
    private static final long LOOK_MILLIS = 250;

    /** At shutdown the task and the wrapper get their signals one after the other. This is how long the gap may be. */
    private static final long SIGNAL_GAP_MILLIS = 250;

    private static final long FAILED_SIGNAL_GAP_MILLIS = 2000;

    /** Hears what a running task does. */
    public interface Listener {
        void progress(double fraction);

        void checkpointed(ProcessSpec task) throws IOException;

        /** Called whenever the task is looked at. Returns whether it needs to be called again soon. */
        boolean look() throws IOException;
    }

    private final Session session;
    private final Control control;
    private final Supervisor supervisor;
    private final ProcessSpec task;
    private final Listener listener;
    private final @Nullable ProgressFile progress;
    private final Optional<Path> checkpoint;
    private String stamp;

    public ProcessRun(Session session, Supervisor supervisor, ProcessSpec task, Listener listener) {
        this.session = session;
        this.supervisor = supervisor;
        this.task = task;
        this.listener = listener;
        control = session.control();
        progress = task.fractionFile().isEmpty()
                ? null
                : new ProgressFile(session.slot().resolve(task.fractionFile()));
        checkpoint = task.checkpointFile().isEmpty()
                ? Optional.empty()
                : Optional.of(session.slot().resolve(task.checkpointFile()));
        stamp = checkpointStamp(session.slot(), task);
    }

    /** A value that changes with each of the task's checkpoints; empty if it has none. */
    static String checkpointStamp(Slot slot, ProcessSpec task) {
        return task.checkpointFile().isEmpty() ? "" : Platform.current().stamp(slot.resolve(task.checkpointFile()));
    }

    /** What the progress file that an earlier run left says. */
    public static double leftProgress(Slot slot, TaskSpec task) {
        return task instanceof ProcessSpec process && !process.fractionFile().isEmpty()
                ? new ProgressFile(slot.resolve(process.fractionFile())).read()
                : 0;
    }

    /** Deletes the progress file that an earlier run or task left, and returns whether the task declares one. */
    public static boolean clearProgress(Slot slot, TaskSpec task) throws IOException {
        if (task instanceof ProcessSpec process && !process.fractionFile().isEmpty()) {
            Durable.delete(slot.resolve(process.fractionFile()));
            return true;
        }
        return false;
    }

    /** Starts a task or a daemon, and logs it. */
    public static Child start(Session session, Supervisor supervisor, ProcessSpec task, Command command) {
        if (!Files.exists(command.program())) {
            throw new BatonException(
                    "the application " + task.application() + " is missing (" + command.program() + ")");
        }
        try {
            Child child = supervisor.start(command);
            session.log().line("started " + task.application() + " (" + command.line() + ") as process " + child.pid());
            return child;
        } catch (IOException e) {
            throw new BatonException("the task " + task.application() + " cannot start: " + Text.cause(e), e);
        }
    }

    /** Runs the task. It has finished if it exits 0 by itself, or reaches its time limit. */
    public Outcome run(Command command) throws IOException {
        Child child = start(session, supervisor, task, command);
        double deadline = session.accounts().running() + task.timeLimit();
        while (true) {
            long seen = control.changes();
            Optional<Child.Exit> exit = child.exit();
            boolean lingering = exit.isPresent()
                    && exit.get().success()
                    && task.has(Flag.WAIT_FOR_CHILDREN)
                    && !supervisor.isEmpty(child.tree());
            if (exit.isPresent() && !lingering) {
                return judge(exit.get());
            } else if (control.stopping()) {
                return stop();
            } else if (task.timeLimit() > 0 && session.accounts().running() >= deadline) {
                session.log().line(task.application() + " has reached its time limit");
                supervisor.stop(child.tree());
                return new Outcome.Finished();
            }
            boolean soon = look() || lingering || progress != null || checkpoint.isPresent() || task.timeLimit() > 0;
            control.awaitChange(seen, soon ? LOOK_MILLIS : Long.MAX_VALUE);
        }
    }

    private Outcome judge(Child.Exit exit) throws IOException {
        supervisor.count();
        session.log().line(task.application() + " ended with " + exit.description());
        if (exit.maybeAsked() || !exit.success()) {
            if (control.await(
                    control::stopping,
                    exit.maybeAsked() && !exit.success() ? FAILED_SIGNAL_GAP_MILLIS : SIGNAL_GAP_MILLIS)) {
                return stop();
            }
        }
        if (exit.success()) {
            return new Outcome.Finished();
        }
        look();
        return new Outcome.Failed(Outcome.CHILD_FAILED, task.application() + " ended with " + exit.description());
    }

    private Outcome stop() throws IOException {
        supervisor.stopAll();
        look();
        return session.control().stopped();
    }

    private boolean look() throws IOException {
        if (progress != null) {
            listener.progress(progress.read());
        }
        String now = checkpoint.isPresent() ? Platform.current().stamp(checkpoint.get()) : "";
        if (!now.isEmpty() && !now.equals(stamp)) {
            stamp = now;
            supervisor.count();
            listener.checkpointed(task);
        }
        return listener.look();
    }
}
