package dev.baton.wrapper.jobxml;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.Source;
import dev.baton.engine.io.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A {@code <kernel_task>}.
 *
 * @param digest stands for its text and for the values of its parameters
 * @param programs first the one of the task's own {@code <source>}, if it has any
 */
public record KernelSpec(
        int line,
        String digest,
        List<Param> params,
        List<Program> programs,
        Optional<Api> api,
        List<Buffer> buffers,
        Expression steps,
        List<Launch> setup,
        List<Launch> launches,
        List<Launch> finish,
        boolean deviceBound,
        double weight)
        implements TaskSpec {
    /** The name for the number of the step. */
    public static final String STEP = "STEP";

    /** The names for numbers that change as the task runs. */
    public static final List<String> VARIABLES = List.of(STEP);

    /** What a count or a size may be. */
    public static final Interval SIZES = Interval.of(1, (1L << 56) - 1);

    /**
     * A {@code <param>}.
     *
     * @param value the command line's, or else the default: a {@code BigInteger}, a {@code Float} or a {@code Double}
     */
    public record Param(int line, String name, NumberType type, Optional<Number> value) {}

    /**
     * A {@code <program>}, or the task's own sources.
     *
     * @param name empty for the task's own
     * @param sources alternatives to each other
     */
    public record Program(String name, List<String> sources, BuildOptions options) {}

    /**
     * A {@code <buffer>}.
     *
     * @param count empty if the shape or the input gives it
     * @param shape empty if the input or the count gives it
     * @param input a logical name, or empty
     * @param output a logical name, or empty
     */
    public record Buffer(
            int line,
            String name,
            NumberType type,
            Optional<Expression> count,
            List<Expression> shape,
            String input,
            String output,
            boolean scratch) {}

    /**
     * A {@code <launch>}.
     *
     * @param program the name of the one that has the kernel
     * @param local empty to let the driver choose
     */
    public record Launch(
            int line,
            String program,
            String kernel,
            List<Expression> global,
            List<Expression> local,
            List<Argument> arguments) {}

    /** An error at a line of {@code job.xml}. */
    public static BatonException error(int line, String cause) {
        return Tags.error(line, cause);
    }

    /** The name for a buffer's number of elements. */
    public static String countOf(String buffer) {
        return buffer + ".count";
    }

    /** The name for a buffer's length on one axis. */
    public static String shapeOf(String buffer, int axis) {
        return buffer + ".shape[" + axis + "]";
    }

    /** The sources of all its programs. */
    public List<String> sources() {
        List<String> all = new ArrayList<>();
        for (Program program : programs) {
            all.addAll(program.sources());
        }
        return all;
    }

    /** Whether each of its programs has a source in one of this API's languages. */
    public boolean hasSourcesFor(Api wanted) {
        return programs.stream()
                .allMatch(program -> program.sources().stream()
                        .anyMatch(name -> Source.of(name, "").api() == wanted));
    }

    /** The logical names of its results. */
    public List<String> outputs() {
        List<String> all = new ArrayList<>();
        for (Buffer buffer : buffers) {
            if (!buffer.output().isEmpty()) {
                all.add(buffer.output());
            }
        }
        return all;
    }

    /** The task with other values for its parameters, which makes it another task. */
    KernelSpec with(List<Param> given) {
        List<String> parts = new ArrayList<>(List.of(digest));
        for (Param param : given) {
            // Java's releases differ in how they print a float in decimal.
            parts.add(param.value()
                    .map(value -> param.type().isReal() ? Double.toHexString(value.doubleValue()) : value.toString())
                    .orElse(""));
        }
        return new KernelSpec(
                line,
                Text.digest(parts),
                given,
                programs,
                api,
                buffers,
                steps,
                setup,
                launches,
                finish,
                deviceBound,
                weight);
    }
}
