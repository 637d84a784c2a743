package dev.baton.wrapper.run;

import dev.baton.BatonException;
import dev.baton.device.CommandLineParts;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.jobxml.Parameters;
import dev.baton.wrapper.jobxml.ProcessSpec;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * The stock wrapper's flags.
 *
 * @param trickleSeconds 0 for no trickles
 * @param passedOn what follows {@code --passthrough_child}, if that is there
 * @param unknown the other arguments before it
 */
public record WrapperOptions(
        int threads,
        double trickleSeconds,
        boolean sporadic,
        boolean useTstp,
        Optional<List<String>> passedOn,
        List<String> unknown) {
    static final String USAGE =
            "Options: --nthreads N, --device N, --trickle SECONDS, --sporadic, --use_tstp, --api-version V,"
                    + " --version, --PARAMETER VALUE, --passthrough_child ARGUMENT...";

    public static WrapperOptions parse(List<String> arguments) {
        CommandLineParts parts = CommandLineParts.of(arguments);
        Iterator<String> own = parts.own().iterator();
        int threads = 1;
        double trickle = 0;
        boolean sporadic = false;
        boolean useTstp = false;
        List<String> unknown = new ArrayList<>();
        while (own.hasNext()) {
            String flag = own.next();
            switch (flag) {
                case "--nthreads" -> threads = (int) number(flag, own);
                case "--trickle" -> trickle = number(flag, own);
                // The device rule reads this one.
                case "--device" -> number(flag, own);
                case "--sporadic" -> sporadic = true;
                case "--use_tstp" -> useTstp = true;
                default -> unknown.add(flag);
            }
        }

        return new WrapperOptions(threads, trickle, sporadic, useTstp, parts.passedOn(), List.copyOf(unknown));
    }

    /** The job, with the values that the command line gives its kernel tasks' parameters. */
    public JobSpec withParameters(JobSpec job) {
        return job.hasParams() ? Parameters.apply(unknown, job) : job;
    }

    /** The arguments for tasks with {@code append_cmdline_args}. Older wrappers needed no flag before them. */
    public List<String> forTasks(JobSpec job) {
        boolean taken = false;
        for (ProcessSpec task : job.processes()) {
            taken |= task.has(ProcessSpec.Flag.APPEND_CMDLINE_ARGS);
        }
        if (job.hasParams()) {
            return passedOn.orElse(taken ? unknown : List.of());
        } else if (!unknown.isEmpty() && (passedOn.isPresent() || !taken)) {
            throw new BatonException("unknown option " + unknown.get(0) + "\n" + USAGE);
        }
        return passedOn.orElse(unknown);
    }

    private static double number(String flag, Iterator<String> rest) {
        String text = rest.hasNext() ? rest.next() : "";
        try {
            return Double.parseDouble(text);
        } catch (NumberFormatException e) {
            throw new BatonException(flag + " needs a number, not \"" + text + "\"");
        }
    }
}
