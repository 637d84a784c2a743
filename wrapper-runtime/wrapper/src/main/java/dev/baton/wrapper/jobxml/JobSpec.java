package dev.baton.wrapper.jobxml;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A whole job.
 *
 * @param tasks what runs in turn
 * @param daemons what runs beside the tasks
 * @param unzip the logical names of the zips to unpack first
 * @param warnings what was ignored, and why
 */
public record JobSpec(
        List<TaskSpec> tasks,
        List<ProcessSpec> daemons,
        List<String> unzip,
        Optional<ZipOutput> zip,
        boolean graphics,
        List<Warning> warnings) {
    /** The zip to make at the end, of the new files whose names match a pattern. */
    public record ZipOutput(String name, List<Pattern> patterns) {}

    /** Something in the file that has no effect. */
    public record Warning(int line, String text) {}

    /** The process tasks, daemons included. */
    public List<ProcessSpec> processes() {
        List<ProcessSpec> all = new ArrayList<>(daemons);
        for (TaskSpec task : tasks) {
            if (task instanceof ProcessSpec process) {
                all.add(process);
            }
        }
        return all;
    }

    /** The kernel tasks, in their order. */
    public List<KernelSpec> kernelTasks() {
        List<KernelSpec> all = new ArrayList<>();
        for (TaskSpec task : tasks) {
            if (task instanceof KernelSpec kernel) {
                all.add(kernel);
            }
        }
        return all;
    }

    /** Whether the workunit's command line sets parameters of kernel tasks. */
    public boolean hasParams() {
        for (KernelSpec task : kernelTasks()) {
            if (!task.params().isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** The fraction of the job that is done before each task, and last 1. With no weights at all, tasks count alike. */
    public double[] milestones() {
        double[] sums = new double[tasks.size() + 1];
        for (int i = 0; i < tasks.size(); i++) {
            sums[i + 1] = sums[i] + tasks.get(i).weight() / tasks.size();
        }
        double total = sums[tasks.size()];
        for (int i = 1; i < sums.length; i++) {
            sums[i] = total > 0 ? sums[i] / total : (double) i / tasks.size();
        }
        return sums;
    }
}
