package dev.baton.engine.device;

import dev.baton.BatonException;
import dev.baton.ElementType;
import dev.baton.Kernel;
import dev.baton.shims.gpu.Parameter;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A kernel's parameters and the group size that it requires, if any, with the checks that a launch fits them. */
record Signature(String kernel, List<Parameter> parameters, List<Long> requiredGroup) {
    /** The element type behind a name such as {@code uint} or {@code float4}; empty for a struct or {@code void}. */
    private static Optional<ElementType<?>> elementOf(String type) {
        for (String width : List.of("2", "3", "4", "8", "16")) {
            if (type.endsWith(width)) {
                return ElementType.named(type.substring(0, type.length() - width.length()));
            }
        }
        return ElementType.named(type);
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

    /** Returns a copy of a valid size. */
    long[] checkSize(long[] items) {
        boolean valid = items.length >= 1 && items.length <= 3;
        for (long count : items) {
            valid &= count > 0;
        }
        if (!valid) {
            throw new BatonException(
                    "the kernel " + kernel + " needs one to three positive sizes, not " + Arrays.toString(items));
        }
        return items.clone();
    }

    /** The size of a group: the one given, or else the one that the kernel requires; null if any will do. */
    long @Nullable [] groupFor(long[] global, long @Nullable [] given) {
        long[] group = given;
        if (!requiredGroup.isEmpty()) {
            group = given != null
                    ? given
                    : requiredGroup.stream()
                            .limit(global.length)
                            .mapToLong(Long::longValue)
                            .toArray();
            for (int axis = 0; axis < 3; axis++) {
                if (requiredGroup.get(axis) != (axis < group.length ? group[axis] : 1)) {
                    throw new BatonException("the kernel " + kernel + " requires groups of " + requiredGroup + ", not "
                            + Arrays.toString(group));
                }
            }
        }
        for (int axis = 0; group != null && axis < global.length; axis++) {
            if (group.length != global.length || global[axis] % group[axis] != 0) {
                throw new BatonException("the kernel " + kernel + " has groups of " + Arrays.toString(group)
                        + ", which do not divide its size of " + Arrays.toString(global));
            }
        }
        return group;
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
            if (local.count() < 1 || local.count() > Integer.MAX_VALUE / type.bytes()) {
                throw new BatonException("argument " + (index + 1) + " of the kernel " + this + " cannot have "
                        + local.count() + " elements");
            }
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
