package dev.baton.wrapper.jobxml;

import dev.baton.Api;
import dev.baton.ElementType;
import java.util.List;
import java.util.Optional;

/** A {@code <kernel_task>}. */
public record KernelSpec(
        int line,
        String digest,
        List<String> sources,
        String options,
        Optional<Api> api,
        List<Buffer> buffers,
        long steps,
        List<Launch> setup,
        List<Launch> launches,
        List<Launch> finish,
        boolean deviceBound,
        double weight)
        implements TaskSpec {
    /** The argument that stands for the number of the step. */
    public static final String STEP = "$STEP";

    /**
     * A {@code <buffer>}.
     *
     * @param typeName the OpenCL name, which tells signed from unsigned
     * @param input a logical name, or empty
     * @param output a logical name, or empty
     */
    public record Buffer(
            int line,
            String name,
            String typeName,
            ElementType<?> type,
            long count,
            String input,
            String output,
            boolean scratch) {}

    /**
     * A {@code <launch>}.
     *
     * @param local empty to let the driver choose
     * @param arguments each a boxed number, a buffer's name or {@link #STEP}
     */
    public record Launch(int line, String kernel, List<Long> global, List<Long> local, List<Object> arguments) {}
}
