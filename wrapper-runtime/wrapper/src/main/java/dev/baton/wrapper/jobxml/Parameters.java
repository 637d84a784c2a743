package dev.baton.wrapper.jobxml;

import dev.baton.BatonException;
import dev.baton.wrapper.jobxml.KernelSpec.Param;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Sets the kernel tasks' parameters from a command line. Tasks that declare the same name get the same value. */
public final class Parameters {
    /** The wrapper's own options. */
    static final List<String> RESERVED =
            List.of("device", "nthreads", "trickle", "sporadic", "use_tstp", "passthrough_child", "version", "help");

    private Parameters() {}

    /** The job with the values of {@code --name VALUE} and {@code --name=VALUE}. Any other word is an error. */
    public static JobSpec apply(List<String> words, JobSpec job) {
        Map<String, List<String>> given = new LinkedHashMap<>();
        for (KernelSpec task : job.kernelTasks()) {
            for (Param param : task.params()) {
                given.put("--" + param.name(), new ArrayList<>());
            }
        }
        for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
            String[] parts = rest.next().split("=", 2);
            List<String> texts = given.get(parts[0]);
            if (texts == null) {
                throw new BatonException("the command line has " + Cursor.quote(parts[0])
                        + ", which is not a parameter of this job: it has " + String.join(", ", given.keySet()));
            }
            String text = parts.length == 2 ? parts[1] : rest.hasNext() ? rest.next() : "";
            if (text.isBlank() || text.startsWith("--")) {
                throw new BatonException("the parameter " + parts[0] + " has no value on the command line");
            }
            // A list of command lines that was saved on Windows leaves a carriage return after each.
            texts.add(text.strip());
        }
        List<TaskSpec> tasks = new ArrayList<>();
        for (TaskSpec task : job.tasks()) {
            tasks.add(task instanceof KernelSpec kernel && !kernel.params().isEmpty() ? apply(given, kernel) : task);
        }
        return new JobSpec(List.copyOf(tasks), job.daemons(), job.unzip(), job.zip(), job.graphics(), job.warnings());
    }

    private static KernelSpec apply(Map<String, List<String>> given, KernelSpec task) {
        List<Param> params = new ArrayList<>();
        for (Param param : task.params()) {
            String flag = "--" + param.name();
            Optional<Number> value = Optional.empty();
            for (String text : given.getOrDefault(flag, List.of())) {
                Number number = param.type()
                        .parse(text)
                        .orElseThrow(() -> new BatonException("the parameter " + flag + " must be "
                                + param.type().wanted() + ", not " + Cursor.quote(text)));
                if (value.isPresent() && !value.get().equals(number)) {
                    throw new BatonException(
                            "the parameter " + flag + " is given twice, as " + value.get() + " and as " + text);
                }
                value = Optional.of(number);
            }
            params.add(new Param(param.line(), param.name(), param.type(), value.or(param::value)));
        }
        return task.with(List.copyOf(params));
    }
}
