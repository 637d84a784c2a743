package dev.baton.engine.device;

import dev.baton.BatonException;
import dev.baton.ElementType;
import dev.baton.Kernel;
import dev.baton.shims.gpu.Parameter;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A kernel's parameters, and the check that an argument fits one. */
record Signature(String kernel, List<Parameter> parameters) {
    /** The element type behind a name such as {@code uint} or {@code float4}; empty for a typedef or a struct. */
    private static Optional<ElementType<?>> elementOf(String type) {
        int end = type.length();
        while (end > 0 && Character.isDigit(type.charAt(end - 1))) {
            end--;
        }
        return ElementType.named(type.substring(0, end));
    }

    /** The type of a boxed number; null for anything else. */
    static @Nullable ElementType<?> scalarType(Object value) {
        if (value instanceof Long) {
            return ElementType.LONG;
        } else if (value instanceof Integer) {
            return ElementType.INT;
        } else if (value instanceof Float) {
            return ElementType.FLOAT;
        } else if (value instanceof Double) {
            return ElementType.DOUBLE;
        }
        return value instanceof Short ? ElementType.SHORT : value instanceof Byte ? ElementType.BYTE : null;
    }

    void checkCount(int given) {
        if (given != parameters.size()) {
            throw new BatonException("the kernel " + this + " takes " + parameters.size() + " arguments, not " + given);
        }
    }

    void check(int index, Object argument) {
        Parameter parameter = parameters.get(index);
        ElementType<?> type = scalarType(argument);
        Parameter.Kind kind = Parameter.Kind.SCALAR;
        if (argument instanceof GpuArray<?> array) {
            kind = Parameter.Kind.BUFFER;
            type = array.type();
        } else if (argument instanceof Kernel.Local local) {
            kind = Parameter.Kind.LOCAL;
            type = local.type();
        }
        if (type == null || !fits(parameter, kind, type)) {
            String given = type == null
                    ? "a " + argument.getClass().getSimpleName()
                    : describe(new Parameter(kind, type.toString(), ""));
            throw new BatonException("argument " + (index + 1) + " of the kernel " + this + " must be "
                    + describe(parameter).strip() + ", not " + given.strip());
        }
    }

    private static boolean fits(Parameter parameter, Parameter.Kind kind, ElementType<?> type) {
        Optional<ElementType<?>> declared = elementOf(parameter.type());
        boolean vector =
                declared.isPresent() && ElementType.named(parameter.type()).isEmpty();
        return switch (parameter.kind()) {
            case UNKNOWN -> true;
            case WORD -> kind == Parameter.Kind.BUFFER || (kind == Parameter.Kind.SCALAR && type == ElementType.LONG);
            default ->
                parameter.kind() == kind
                        && !(vector && kind == Parameter.Kind.SCALAR)
                        && (declared.isEmpty() || declared.get() == type);
        };
    }

    private static String describe(Parameter parameter) {
        return switch (parameter.kind()) {
                    case BUFFER -> "global " + parameter.type() + "* ";
                    case LOCAL -> "local " + parameter.type() + "* ";
                    case WORD -> "a pointer or a long ";
                    default -> parameter.type() + " ";
                }
                + parameter.name();
    }

    @Override
    public String toString() {
        return parameters.stream()
                .map(Signature::describe)
                .map(String::strip)
                .collect(Collectors.joining(", ", kernel + "(", ")"));
    }
}
