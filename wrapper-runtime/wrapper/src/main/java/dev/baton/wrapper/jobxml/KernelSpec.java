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
 * @param step what is done in each step, or for each slice
 */
public record KernelSpec(
        int line,
        String digest,
        List<Param> params,
        List<Program> programs,
        Optional<Api> api,
        List<Buffer> buffers,
        List<Hits> hits,
        Extent extent,
        List<Action> setup,
        List<Action> step,
        List<Action> finish,
        boolean deviceBound,
        double weight)
        implements TaskSpec {
    /** The name for the number of the step. */
    public static final String STEP = "STEP";

    /** The name for the first number of a range's slice. */
    public static final String FROM = "FROM";

    /** The name for how many numbers that slice has. */
    public static final String COUNT = "COUNT";

    /** The names for numbers that change as the task runs. */
    public static final List<String> VARIABLES = List.of(STEP, FROM, COUNT);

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
     * A {@code <hits>}.
     *
     * @param width the elements in one hit
     * @param output a logical name
     */
    public record Hits(int line, String name, NumberType type, Expression capacity, Expression width, String output) {}

    /** How much a task has to do. */
    public sealed interface Extent {}

    /** {@code <steps>}, which a {@code <stop_when>} may cut short. */
    public record Steps(Expression count, Optional<StopWhen> stop) implements Extent {}

    /** A {@code <stop_when>}. The buffer is read after every so many steps. */
    public record StopWhen(String buffer, Expression every) {}

    /**
     * A {@code <range>}.
     *
     * @param multiple what every slice but the last is a multiple of
     * @param most the largest slice
     */
    public record Range(int line, Expression first, Expression last, Expression multiple, Optional<Expression> most)
            implements Extent {}

    /** Something that is queued on the device. */
    public sealed interface Action {}

    /**
     * A {@code <launch>}.
     *
     * @param program the name of the one that has the kernel
     * @param local empty to let the driver choose
     * @param offset empty for none
     * @param roundUp whether {@code global} is rounded up to whole work-groups
     */
    public record Launch(
            int line,
            String program,
            String kernel,
            List<Expression> global,
            List<Expression> local,
            List<Expression> offset,
            boolean roundUp,
            List<Argument> arguments)
            implements Action {}

    /** A {@code <swap>} of two buffers' contents. */
    public record Swap(int line, Buffer first, Buffer second) implements Action {}

    /** The launches among some actions. */
    public static List<Launch> launches(List<Action> actions) {
        List<Launch> launches = new ArrayList<>();
        for (Action action : actions) {
            if (action instanceof Launch launch) {
                launches.add(launch);
            }
        }
        return launches;
    }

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

    /** The argument for the counter of a list of hits. */
    public static String counterOf(String hits) {
        return hits + ".counter";
    }

    /** The name for how many hits a list has room for. */
    public static String capacityOf(String hits) {
        return hits + ".capacity";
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
        for (Hits list : hits) {
            all.add(list.output());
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
                hits,
                extent,
                setup,
                step,
                finish,
                deviceBound,
                weight);
    }
}
