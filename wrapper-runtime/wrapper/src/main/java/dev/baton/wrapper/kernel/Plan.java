package dev.baton.wrapper.kernel;

import dev.baton.wrapper.jobxml.Argument;
import dev.baton.wrapper.jobxml.BuildOptions;
import dev.baton.wrapper.jobxml.Expression;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.KernelSpec.Action;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import dev.baton.wrapper.jobxml.KernelSpec.Launch;
import dev.baton.wrapper.jobxml.KernelSpec.Param;
import dev.baton.wrapper.jobxml.KernelSpec.Swap;
import dev.baton.wrapper.kernel.Schedule.Span;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A kernel task's numbers, worked out from its parameters and its inputs. Making a plan checks them all, for every
 * step, with no device. A check may lack some parameters and inputs, and then skips the numbers that need them.
 */
public final class Plan {
    /** A buffer whose size is known. */
    record Sized(long count, List<Long> shape, Optional<ArrayFile> input) {}

    private final KernelSpec spec;
    private final Map<String, BigInteger> values = new HashMap<>();
    private final Map<String, Number> reals = new HashMap<>();
    private final Map<String, Sized> buffers = new HashMap<>();
    private @Nullable Schedule schedule;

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
        for (KernelSpec.Hits hits : spec.hits()) {
            value(hits.width());
            value(hits.capacity()).ifPresent(room -> values.put(KernelSpec.capacityOf(hits.name()), room));
        }
        for (KernelSpec.Program program : spec.programs()) {
            options(program.options());
        }
        schedule = new Schedule(spec, this);
        check(spec.setup(), schedule.setup);
        check(spec.step(), schedule.step);
        check(spec.finish(), schedule.finish);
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

    private void check(List<Action> actions, List<Span> spans) {
        for (Action action : actions) {
            if (action instanceof Launch launch) {
                check(launch, spans);
            } else if (action instanceof Swap swap) {
                Optional<Sized> first = sized(swap.first());
                Optional<Sized> second = sized(swap.second());
                if (first.isPresent()
                        && second.isPresent()
                        && first.get().count() != second.get().count()) {
                    throw KernelSpec.error(
                            swap.line(),
                            "<swap> needs buffers of one size, not of "
                                    + first.get().count() + " and "
                                    + second.get().count());
                }
            }
        }
    }

    private void check(Launch launch, List<Span> spans) {
        for (List<Expression> axes : List.of(launch.global(), launch.local(), launch.offset())) {
            axes.forEach(size -> check(size, spans));
        }
        for (int axis = 0; axis < launch.local().size() && !launch.roundUp(); axis++) {
            check(
                    launch.global()
                            .get(axis)
                            .multipleOf(
                                    launch.local().get(axis),
                                    "without round_up, local must divide global, so the remainder"),
                    spans);
        }
        launch.arguments().forEach(argument -> check(argument, spans));
    }

    private void check(Argument argument, List<Span> spans) {
        if (argument instanceof Argument.Whole whole) {
            check(whole.value(), spans);
        } else if (argument instanceof Argument.Local local) {
            check(local.count(), spans);
        } else if (argument instanceof Argument.Compound compound) {
            compound.parts().forEach(part -> check(part, spans));
        }
    }

    /** Throws if the expression would in any of these launches. */
    void check(Expression expression, List<Span> spans) {
        if (!varies(expression)) {
            value(expression);
        } else if (knows(expression)) {
            for (Span span : spans) {
                Map<String, BigInteger> known = valuesOf(expression);
                known.putAll(span.fixed());
                expression.verify(known, span.variable(), span.values());
            }
        }
    }

    private Map<String, BigInteger> valuesOf(Expression expression) {
        Map<String, BigInteger> known = new HashMap<>();
        for (String name : expression.names()) {
            Optional.ofNullable(values.get(name)).ifPresent(value -> known.put(name, value));
        }
        return known;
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
        return !varies(expression) && knows(expression) ? Optional.of(expression.value(values)) : Optional.empty();
    }

    /** Whether all its names have values, but for those that change as the task runs. */
    private boolean knows(Expression expression) {
        boolean all = true;
        for (String name : expression.names()) {
            if (!values.containsKey(name) && !KernelSpec.VARIABLES.contains(name)) {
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

    public Schedule schedule() {
        return Objects.requireNonNull(schedule);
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
}
