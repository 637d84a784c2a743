package dev.baton.wrapper.recovery;

import dev.baton.device.RestartRule;
import dev.baton.device.RestartRule.Seat;
import dev.baton.rules.Host;
import dev.baton.rules.RecoveryRule.Event;
import dev.baton.rules.RecoveryRule.Situation;
import dev.baton.rules.Work;
import java.util.List;
import java.util.Optional;

/**
 * How far the wrapper has come.
 *
 * @param identity which job this is
 * @param prepared whether the inputs have been unzipped, which must never happen over a task's work
 * @param zips where the zips that were unpacked can still be found
 * @param tasksDigest a short name for the definitions of the tasks that are done; empty after the stock wrapper
 * @param baseline the last task that got a baseline; -1 if none did
 * @param restoring the snapshot that the files are being put back to; empty if none. The rest of the record already
 *     describes the job as it will be then
 * @param task the task that is next
 */
public record JobRecord(
        Identity identity,
        boolean prepared,
        List<String> zips,
        int tasksDone,
        String tasksDigest,
        int baseline,
        String restoring,
        TaskRecord task,
        DeviceFiles deviceFiles,
        double cpu,
        double elapsed) {
    /** That of a job which has not begun. */
    public static final JobRecord BLANK = new JobRecord(
            Identity.NONE, false, List.of(), 0, "", -1, "", TaskRecord.NOT_STARTED, DeviceFiles.NONE, 0, 0);

    /**
     * What tells a job from an earlier one in the same directory. A part that is not known is empty.
     *
     * @param setup a short name for the arguments, the daemons and the input zips
     * @param left with no client, once a run has listed the files that it left: a short name for the definition
     *     of the output zip
     */
    public record Identity(String workunit, String result, String setup, String left) {
        static final Identity NONE = new Identity("", "", "", "");

        public Identity withLeft(String zipDigest) {
            return new Identity(workunit, result, setup, zipDigest);
        }
    }

    /**
     * What is known of the {@code device_files}.
     *
     * @param lastGpu the GPU on which a process task last ran
     * @param foreign whether there may be files of another model or driver than that
     */
    public record DeviceFiles(Optional<Seat> lastGpu, boolean foreign) {
        static final DeviceFiles NONE = new DeviceFiles(Optional.empty(), false);

        /** After a task has been started on a GPU. */
        DeviceFiles ranOn(Seat gpu) {
            boolean differs = lastGpu.isPresent()
                    && RestartRule.change(lastGpu.get(), gpu).compareTo(RestartRule.Change.DRIVER) >= 0;
            return new DeviceFiles(Optional.of(gpu), foreign || differs);
        }
    }

    public JobRecord with(Identity next) {
        return new JobRecord(
                next, prepared, zips, tasksDone, tasksDigest, baseline, restoring, task, deviceFiles, cpu, elapsed);
    }

    JobRecord with(TaskRecord next) {
        return new JobRecord(
                identity, prepared, zips, tasksDone, tasksDigest, baseline, restoring, next, deviceFiles, cpu, elapsed);
    }

    JobRecord with(DeviceFiles next) {
        return new JobRecord(
                identity, prepared, zips, tasksDone, tasksDigest, baseline, restoring, task, next, cpu, elapsed);
    }

    /** After the inputs have been unzipped. */
    public JobRecord unpacked(List<String> lasting) {
        return new JobRecord(
                identity, true, lasting, tasksDone, tasksDigest, baseline, restoring, task, deviceFiles, cpu, elapsed);
    }

    JobRecord withBaseline(int index) {
        return new JobRecord(
                identity, prepared, zips, tasksDone, tasksDigest, index, restoring, task, deviceFiles, cpu, elapsed);
    }

    JobRecord restoring(String snapshot) {
        return new JobRecord(
                identity, prepared, zips, tasksDone, tasksDigest, baseline, snapshot, task, deviceFiles, cpu, elapsed);
    }

    JobRecord withTimes(double cpuNow, double elapsedNow) {
        return new JobRecord(
                identity,
                prepared,
                zips,
                tasksDone,
                tasksDigest,
                baseline,
                restoring,
                task,
                deviceFiles,
                cpuNow,
                elapsedNow);
    }

    /** Before a task that has not started. Set-aside work stays until its own task has finished. */
    public JobRecord before(int index, String digest) {
        TaskRecord next = TaskRecord.NOT_STARTED.withSetAside(task.setAside().filter(kept -> kept.task() >= index));
        return new JobRecord(
                identity, prepared, zips, index, digest, baseline, restoring, next, deviceFiles, cpu, elapsed);
    }

    /** The same place, under the digest that a record of the stock wrapper's, or a blank one, lacks. */
    public JobRecord withDigest(String digest) {
        return new JobRecord(
                identity, prepared, zips, tasksDone, digest, baseline, restoring, task, deviceFiles, cpu, elapsed);
    }

    /** All that the recovery rule needs to know about the next task. */
    public Situation situation(Event event, Work current, Host host) {
        return new Situation(
                event,
                current,
                task.earlier().map(TaskRecord.Kept::work),
                task.setAside().filter(kept -> kept.task() == tasksDone).map(TaskRecord.Kept::work),
                host,
                task.tries().waits());
    }
}
