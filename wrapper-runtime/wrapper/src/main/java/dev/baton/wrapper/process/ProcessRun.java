package dev.baton.wrapper.process;

import dev.baton.rules.FaultRule.Blame;
import dev.baton.wrapper.jobxml.ProcessSpec;
import java.io.IOException;

/** What one run of a process task reports: as it goes, and at its end. {@link ProcessRunner} makes the runs. */
public final class ProcessRun {
    private ProcessRun() {}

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
}
