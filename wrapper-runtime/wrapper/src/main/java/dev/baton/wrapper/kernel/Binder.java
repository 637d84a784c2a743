package dev.baton.wrapper.kernel;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.Device;
import dev.baton.DeviceArray;
import dev.baton.Kernel;
import dev.baton.Program;
import dev.baton.Source;
import dev.baton.Struct;
import dev.baton.wrapper.jobxml.Argument;
import dev.baton.wrapper.jobxml.Expression;
import dev.baton.wrapper.jobxml.Interval;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.KernelSpec.Action;
import dev.baton.wrapper.jobxml.KernelSpec.Launch;
import dev.baton.wrapper.jobxml.KernelSpec.Swap;
import dev.baton.wrapper.jobxml.NumberType;
import dev.baton.wrapper.kernel.BoundLaunch.Value;
import dev.baton.wrapper.kernel.Schedule.Span;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Compiles a task's programs, and fits its launches to their kernels. */
final class Binder {
    private final Plan plan;
    private final Device device;
    private final Map<String, DeviceArray<?>> arrays;
    private final Map<String, Program> programs = new HashMap<>();

    Binder(Plan plan, Device device, Map<String, DeviceArray<?>> arrays) {
        this.plan = plan;
        this.device = device;
        this.arrays = arrays;
    }

    /** All programs come before any launch, as a later one may move the job to the other API. */
    void compile(KernelSpec.Program program, String options, Function<String, Path> finder) {
        List<Source> sources = program.sources().stream()
                .map(name -> Source.files(name, finder).options(options))
                .toList();
        programs.put(
                program.name(),
                device.compile(
                        sources.get(0), sources.subList(1, sources.size()).toArray(new Source[0])));
    }

    boolean hasProgramOf(Launch launch) {
        return programs.containsKey(launch.program());
    }

    BoundAction[] bind(List<Action> actions, List<Span> spans) {
        return actions.stream()
                .map(action -> action instanceof Swap swap
                        ? swap(array(swap.first().name()), array(swap.second().name()))
                        : bind((Launch) action, spans))
                .toArray(BoundAction[]::new);
    }

    private DeviceArray<?> array(String name) {
        return Objects.requireNonNull(arrays.get(name));
    }

    @SuppressWarnings("unchecked") // The reader has compared their types.
    private static <A> BoundAction swap(DeviceArray<A> first, DeviceArray<?> second) {
        return evaluator -> first.swap((DeviceArray<A>) second);
    }

    BoundLaunch bind(Launch launch, List<Span> spans) {
        List<Value> arguments = new ArrayList<>();
        Kernel kernel = atLine(
                launch,
                () -> Objects.requireNonNull(programs.get(launch.program())).kernel(launch.kernel()));
        List<String> types = kernel.parameterTypes();
        for (Argument argument : launch.arguments()) {
            int index = arguments.size();
            Value value = value(
                    argument,
                    "argument " + (index + 1) + " of the kernel " + launch.kernel(),
                    index < types.size() ? types.get(index) : "");
            value.uses().forEach(expression -> plan.check(expression, spans));
            arguments.add(value);
        }
        return atLine(
                launch,
                () -> new BoundLaunch(
                        kernel,
                        launch,
                        arguments,
                        expression -> plan.value(expression).orElse(BigInteger.ONE)));
    }

    private static <T> T atLine(Launch launch, Supplier<T> action) {
        try {
            return action.get();
        } catch (BatonException e) {
            throw KernelSpec.error(launch.line(), String.valueOf(e.getMessage()));
        }
    }

    /** {@code parameterType} is empty where the driver does not tell. */
    private Value value(Argument argument, String role, String parameterType) {
        if (argument instanceof Argument.Array array) {
            return Value.fixed(array(array.name()));
        } else if (argument instanceof Argument.Null) {
            return Value.fixed(Kernel.NULL);
        } else if (argument instanceof Argument.Compound compound) {
            return compound(compound, role);
        } else if (argument instanceof Argument.Local local) {
            return new Value(
                    List.of(local.count()),
                    evaluator -> new Kernel.Local(
                            local.type().element(),
                            evaluator.apply(local.count()).intValue()));
        } else if (argument instanceof Argument.Real real) {
            return Value.fixed(real.type().box(plan.real(real.param()).orElse(0)));
        } else if (argument instanceof Argument.Whole whole) {
            return whole(whole, role, parameterType);
        }
        return Value.fixed(((Argument.Fixed) argument).value());
    }

    private Value compound(Argument.Compound compound, String role) {
        List<Value> parts =
                compound.parts().stream().map(part -> value(part, role, "")).toList();
        return new Value(parts.stream().flatMap(part -> part.uses().stream()).toList(), evaluator -> {
            Object[] made = compound.vector() ? new Number[parts.size()] : new Object[parts.size()];
            Arrays.setAll(made, index -> parts.get(index).make().apply(evaluator));
            return made instanceof Number[] components ? Struct.vector(components) : Struct.of(made);
        });
    }

    private Value whole(Argument.Whole whole, String role, String parameterType) {
        Optional<NumberType> declared = NumberType.named(parameterType).filter(type -> !type.isReal());
        NumberType type = whole.type().or(() -> declared).orElse(NumberType.LONG);
        // PTX does not tell signed from unsigned.
        boolean signKnown = whole.type().isPresent()
                || (declared.isPresent() && device.info().api() == Api.OPENCL);
        Interval allowed = signKnown ? type.range() : type.rangeOfEitherSign();
        Expression fitted = whole.value().as(role + " (" + type + ")", allowed);
        return new Value(
                List.of(fitted),
                fitted.is(KernelSpec.STEP)
                        ? evaluator -> type.box(evaluator.step(fitted))
                        : evaluator -> type.box(evaluator.apply(fitted)));
    }
}
