package dev.baton.wrapper.kernel;

import dev.baton.wrapper.jobxml.Argument;
import dev.baton.wrapper.jobxml.BuildOptions;
import dev.baton.wrapper.jobxml.Expression;
import dev.baton.wrapper.jobxml.Interval;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import dev.baton.wrapper.jobxml.KernelSpec.Launch;
import dev.baton.wrapper.jobxml.KernelSpec.Param;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/**
 * A kernel task's numbers, worked out from its parameters and its inputs. Making a plan checks them all, for every
 * step, with no device. A check may lack some parameters and inputs, and then skips the numbers that need them.
 */
public final class Plan {
    /** A buffer whose size is known. */
    record Sized(long count, List<Long> shape, Optional<ArrayFile> input) {}

    /** The values that a name such as {@code STEP} has over some launches. */
    record Span(String variable, Interval values) {}

    private final KernelSpec spec;
    private final Map<String, BigInteger> values = new HashMap<>();
    private final Map<String, Number> reals = new HashMap<>();
    private final Map<String, Sized> buffers = new HashMap<>();

    private Plan(KernelSpec spec) {
        this.spec = spec;
    }

    /**
     * Works the numbers out.
     *
     * @param inputs finds an input by its logical name, if it is at hand
     */
    public static Plan of(KernelSpec spec, Function<String, Optional<Path>> inputs) {
        Plan plan = new Plan(spec);
        plan.workOut(inputs);
        return plan;
    }

    private void workOut(Function<String, Optional<Path>> inputs) {
        for (Param param : spec.params()) {
            if (param.value().orElse(null) instanceof BigInteger whole) {
                values.put(param.name(), whole);
            } else if (param.value().isPresent()) {
                reals.put(param.name(), param.value().get());
            }
        }
        for (Buffer buffer : spec.buffers()) {
            size(buffer, buffer.input().isEmpty() ? Optional.empty() : inputs.apply(buffer.input()));
        }
        for (KernelSpec.Program program : spec.programs()) {
            options(program.options());
        }
        check(spec.setup(), setupSpan());
        check(spec.launches(), stepSpan());
        check(spec.finish(), finishSpan());
    }

    private void size(Buffer buffer, Optional<Path> file) {
        Optional<BigInteger> count = buffer.count().flatMap(this::value);
        List<Long> shape = new ArrayList<>();
        BigInteger product = BigInteger.ONE;
        for (Expression length : buffer.shape()) {
            Optional<BigInteger> value = value(length);
            if (value.isEmpty()) {
                return;
            }
            shape.add(value.get().longValue());
            product = product.multiply(value.get());
        }
        if (!shape.isEmpty()) {
            if (!KernelSpec.SIZES.contains(product) || !count.orElse(product).equals(product)) {
                throw KernelSpec.error(
                        buffer.line(),
                        "the shape " + NumPyHeader.tuple(shape) + " of the buffer " + buffer.name() + " makes "
                                + product + " elements, but the count "
                                + (count.isPresent() ? "is " + count.get() : "must be " + KernelSpec.SIZES));
            }
            count = Optional.of(product);
        }
        if (file.isPresent()) {
            ArrayFile input = ArrayFile.check(
                    buffer,
                    file.get(),
                    count.isPresent() ? OptionalLong.of(count.get().longValue()) : OptionalLong.empty());
            if (!shape.isEmpty()) {
                input.checkShape(shape);
            }
            add(buffer, new Sized(input.count(), shape.isEmpty() ? input.shape() : shape, Optional.of(input)));
        } else if (count.isPresent() && shape.isEmpty() && !buffer.input().isEmpty()) {
            // The shape is that of the input, which is not at hand.
            values.put(KernelSpec.countOf(buffer.name()), count.get());
        } else if (count.isPresent()) {
            long elements = count.get().longValue();
            add(buffer, new Sized(elements, shape.isEmpty() ? List.of(elements) : shape, Optional.empty()));
        }
    }

    private void add(Buffer buffer, Sized sized) {
        buffers.put(buffer.name(), sized);
        values.put(KernelSpec.countOf(buffer.name()), BigInteger.valueOf(sized.count()));
        for (int axis = 0; axis < sized.shape().size(); axis++) {
            values.put(
                    KernelSpec.shapeOf(buffer.name(), axis),
                    BigInteger.valueOf(sized.shape().get(axis)));
        }
    }

    private void check(List<Launch> launches, Optional<Span> span) {
        for (Launch launch : launches) {
            for (Expression size : launch.global()) {
                check(size, span);
            }
            for (int axis = 0; axis < launch.local().size(); axis++) {
                Expression group = launch.local().get(axis);
                check(group, span);
                check(launch.global().get(axis).multipleOf(group, "local must divide global, so the remainder"), span);
            }
            for (Argument argument : launch.arguments()) {
                if (argument instanceof Argument.Whole whole) {
                    check(whole.value(), span);
                } else if (argument instanceof Argument.Local local) {
                    check(local.count(), span);
                }
            }
        }
    }

    /** Throws if the expression would in any launch. With no span, the launches never run or their span is unknown. */
    void check(Expression expression, Optional<Span> span) {
        if (!varies(expression)) {
            value(expression);
        } else if (span.isPresent() && knows(expression, span.get().variable())) {
            expression.verify(values, span.get().variable(), span.get().values());
        }
    }

    static boolean varies(Expression expression) {
        for (String variable : KernelSpec.VARIABLES) {
            if (expression.names().contains(variable)) {
                return true;
            }
        }
        return false;
    }

    /** Empty if it needs a value that is not at hand, or one that changes as the task runs. */
    public Optional<BigInteger> value(Expression expression) {
        return knows(expression, "") ? Optional.of(expression.value(values)) : Optional.empty();
    }

    private boolean knows(Expression expression, String variable) {
        boolean all = true;
        for (String name : expression.names()) {
            if (!values.containsKey(name) && !name.equals(variable)) {
                String buffer = name.substring(0, Math.max(0, name.indexOf('.')));
                Sized sized = buffers.get(buffer);
                if (sized != null) {
                    throw KernelSpec.error(
                            expression.line(),
                            "there is no " + name + ": " + buffer + " has the shape "
                                    + NumPyHeader.tuple(sized.shape()));
                }
                all = false;
            }
        }
        return all;
    }

    /** The options with their numbers filled in; empty if one is not at hand. */
    public Optional<String> options(BuildOptions options) {
        StringBuilder text = new StringBuilder(options.pieces().get(0));
        for (int i = 0; i < options.numbers().size(); i++) {
            Argument argument = options.numbers().get(i);
            Optional<? extends Number> number = argument instanceof Argument.Real real
                    ? real(real.param())
                    : value(((Argument.Whole) argument).value());
            if (number.isEmpty()) {
                return Optional.empty();
            }
            text.append(inC(number.get())).append(options.pieces().get(i + 1));
        }
        return Optional.of(text.toString());
    }

    private static String inC(Number number) {
        if (!(number instanceof BigInteger whole)) {
            return number instanceof Float ? number + "f" : number.toString();
        } else if (whole.signum() < 0 && whole.longValue() == Long.MIN_VALUE) {
            // C has no negative literals, and this number's size does not fit a long.
            return "(" + (Long.MIN_VALUE + 1) + "-1)";
        }
        return whole.bitLength() == Long.SIZE ? whole + "UL" : whole.toString();
    }

    /** How much there is to do, in words. */
    public String extent() {
        return words(spec.steps()) + " steps";
    }

    private String words(Expression expression) {
        return value(expression).map(BigInteger::toString).orElse(expression.text());
    }

    /** The values of the names, but for those that change as the task runs. */
    Map<String, BigInteger> values() {
        return new HashMap<>(values);
    }

    Optional<Number> real(String param) {
        return Optional.ofNullable(reals.get(param));
    }

    Optional<Sized> sized(Buffer buffer) {
        return Optional.ofNullable(buffers.get(buffer.name()));
    }

    Optional<Span> setupSpan() {
        return Optional.of(new Span(KernelSpec.STEP, Interval.of(0, 0)));
    }

    Optional<Span> stepSpan() {
        return value(spec.steps())
                .filter(steps -> steps.signum() > 0)
                .map(steps -> new Span(KernelSpec.STEP, Interval.of(0, steps.longValue() - 1)));
    }

    Optional<Span> finishSpan() {
        return value(spec.steps()).map(steps -> new Span(KernelSpec.STEP, Interval.only(steps)));
    }
}
