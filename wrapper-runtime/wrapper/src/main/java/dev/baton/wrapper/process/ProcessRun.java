package dev.baton.wrapper.process;

import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Session;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.rules.FaultRule.Blame;
import dev.baton.shims.os.Child;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.jobxml.TaskSpec;
import java.io.IOException;

/** What one run of a process task reports: as it goes, and at its end. {@link ProcessRunner} makes the runs. */
public final class ProcessRun {
    /** Hears what a running task does. */
    public interface Listener {
        /** Called only once this run has reported. It may be less than an earlier run's, but never falls within one. */
        void progress(double fraction);

        void checkpointed(ProcessSpec task) throws IOException;

        /** Called whenever the task is looked at. Returns whether it needs to be called again soon. */
        boolean look() throws IOException;
    }

    /** How a run ended. */
    public sealed interface Result {}

    /** The task exited 0 by itself, or reached its time limit. */
    public record Succeeded() implements Result {}

    /** The task reported an error, or crashed. */
    public record Failed(String cause) implements Result {}

    /** Something other than Baton ended the task, which says nothing against it or its restart file. */
    public record Killed(String cause, Blame blame) implements Result {}

    /** The job was told to stop, and none of its processes is left. */
    public record Stopped() implements Result {}

    // OLD
    private final Session session;
    private final Supervisor supervisor;
    private final ProcessSpec task;
    private final Listener listener;

    public ProcessRun(Session session, Supervisor supervisor, ProcessSpec task, Listener listener) {
        this.session = session;
        this.supervisor = supervisor;
        this.task = task;
        this.listener = listener;
    }

    private static ProcessRunner runner(Session s, Supervisor supervisor) {
        return new ProcessRunner(s.slot(), s.log(), s.control(), s.accounts(), s.platform(), supervisor);
    }

    static String checkpointStamp(Slot slot, ProcessSpec task) {
        return task.checkpointFile().isEmpty() ? "" : Platform.current().stamp(slot.resolve(task.checkpointFile()));
    }

    public static double leftProgress(Slot slot, TaskSpec task) throws IOException {
        return task instanceof ProcessSpec process && !process.fractionFile().isEmpty()
                ? new ProgressFile(slot.resolve(process.fractionFile()), Platform.current())
                        .read()
                        .orElse(0)
                : 0;
    }

    public static boolean clearProgress(Slot slot, TaskSpec task) throws IOException {
        if (task instanceof ProcessSpec process && !process.fractionFile().isEmpty()) {
            Durable.delete(slot.resolve(process.fractionFile()));
            return true;
        }
        return false;
    }

    public static Child start(Session session, Supervisor supervisor, ProcessSpec task, Command command)
            throws IOException {
        return runner(session, supervisor).startDaemon(task, command);
    }

    public Outcome run(Command command) throws IOException {
        Result result = runner(session, supervisor).run(task, command, listener);
        if (result instanceof Failed failed) {
            return new Outcome.Failed(Outcome.CHILD_FAILED, failed.cause());
        } else if (result instanceof Killed killed) {
            return session.faults().judge(killed.blame(), killed.cause());
        }
        return result instanceof Succeeded
                ? new Outcome.Finished()
                : session.control().stopped();
    }
    // END OLD
}
