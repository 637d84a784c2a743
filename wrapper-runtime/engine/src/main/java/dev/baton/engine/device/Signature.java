package dev.baton.engine.device;

import dev.baton.BatonException;
import dev.baton.ElementType;
import dev.baton.Kernel;
import dev.baton.Struct;
import dev.baton.shims.gpu.KernelInfo;
import dev.baton.shims.gpu.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A kernel's parameters and the group size that it requires, if any, with the checks that a launch fits them. */
final class Signature {
    /** A number's or a vector's type, such as {@code uint} or {@code float4}. */
    private record Shape(ElementType<?> element, int width) {
        /** Empty for a struct or {@code void}. */
        static Optional<Shape> of(String type) {
            for (int width : new int[] {2, 3, 4, 8, 16}) {
                String digits = String.valueOf(width);
                if (type.endsWith(digits)) {
                    return ElementType.named(type.substring(0, type.length() - digits.length()))
                            .map(element -> new Shape(element, width));
                }
            }
            return ElementType.named(type).map(element -> new Shape(element, 1));
        }

        int alignment() {
            return element.bytes() * (width == 3 ? 1 : width);
        }
    }

    private final String kernel;
    private final List<Parameter> parameters;
    private final List<Optional<Shape>> shapes = new ArrayList<>();
    private final long[] requiredGroup;

    Signature(String kernel, KernelInfo info) {
        this.kernel = kernel;
        parameters = info.parameters();
        parameters.forEach(parameter -> shapes.add(Shape.of(parameter.type())));
        requiredGroup = info.group().stream().mapToLong(Long::longValue).toArray();
    }

    String kernel() {
        return kernel;
    }

    List<Parameter> parameters() {
        return parameters;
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
    long @Nullable [] groupFor(int axes, long @Nullable [] given) {
        if (requiredGroup.length == 0) {
            return given;
        }
        long[] group = given != null ? given : Arrays.copyOf(requiredGroup, axes);
        for (int axis = 0; axis < 3; axis++) {
            if (requiredGroup[axis] != (axis < group.length ? group[axis] : 1)) {
                throw new BatonException("the kernel " + kernel + " requires groups of "
                        + Arrays.toString(requiredGroup) + ", not " + Arrays.toString(group));
            }
        }
        return group;
    }

    void checkCount(int given) {
        if (given != parameters.size()) {
            throw new BatonException("the kernel " + this + " takes " + parameters.size() + " arguments, not " + given);
        }
    }

    void check(int index, @Nullable Object argument) {
        Parameter parameter = parameters.get(index);
        Shape declared = shapes.get(index).orElse(null);
        if (argument instanceof Kernel.Local local
                && (local.count() < 1
                        || local.count() > Integer.MAX_VALUE / local.type().bytes())) {
            throw wrong(index, "cannot have " + local.count() + " elements");
        } else if (!fits(parameter, declared, argument)) {
            throw wrong(index, "must be " + describe(parameter) + ", not " + describeArgument(argument));
        } else if (argument instanceof GpuArray<?> array
                && declared != null
                && array.offset % declared.alignment() != 0) {
            throw wrong(index, "must start at a multiple of " + declared.alignment() + " bytes, and is the " + array);
        }
    }

    BatonException wrong(int index, String problem) {
        return new BatonException("argument " + (index + 1) + " of the kernel " + this + " " + problem);
    }

    private static boolean fits(Parameter parameter, @Nullable Shape declared, @Nullable Object argument) {
        Parameter.Kind kind = parameter.kind();
        boolean unknown = kind == Parameter.Kind.UNKNOWN;
        if (argument instanceof GpuArray<?> array) {
            return unknown
                    || kind == Parameter.Kind.WORD
                    || (kind == Parameter.Kind.BUFFER && holds(declared, array.type()));
        } else if (argument instanceof Kernel.Null) {
            return unknown || kind == Parameter.Kind.WORD || kind == Parameter.Kind.BUFFER;
        } else if (argument instanceof Kernel.Local local) {
            return unknown || (kind == Parameter.Kind.LOCAL && holds(declared, local.type()));
        } else if (argument instanceof Struct struct) {
            return unknown || (kind == Parameter.Kind.SCALAR && fits(parameter, declared, struct));
        }
        ElementType<?> number =
                argument == null ? null : ElementType.ofNumber(argument).orElse(null);
        if (number == null || kind != Parameter.Kind.SCALAR) {
            return number != null && (unknown || (kind == Parameter.Kind.WORD && number == ElementType.LONG));
        }
        return declared != null
                ? declared.width() == 1 && declared.element() == number
                : hasSize(parameter, number.bytes());
    }

    private static boolean fits(Parameter parameter, @Nullable Shape declared, Struct struct) {
        Optional<Shape> vector = Shape.of(struct.type());
        if (declared != null) {
            return vector.equals(Optional.of(declared));
        }
        // CUDA C's vectors of three have no padding.
        return hasSize(parameter, struct.size())
                || (vector.isPresent() && vector.get().width() == 3 && hasSize(parameter, struct.size() / 4 * 3));
    }

    private static boolean hasSize(Parameter parameter, int bytes) {
        return parameter.bytes() == 0 || parameter.bytes() == bytes;
    }

    private static boolean holds(@Nullable Shape declared, ElementType<?> type) {
        return declared == null || declared.element() == type;
    }

    private static String describeArgument(@Nullable Object argument) {
        ElementType<?> number =
                argument == null ? null : ElementType.ofNumber(argument).orElse(null);
        if (argument == null) {
            return "Java's null: a null pointer is Kernel.NULL";
        } else if (argument instanceof GpuArray<?> array) {
            return "global " + array.type() + "*";
        } else if (argument instanceof Kernel.Local local) {
            return "local " + local.type() + "*";
        } else if (argument instanceof Kernel.Null) {
            return "a null pointer";
        }
        return number != null
                ? number.toString()
                : argument instanceof Struct
                        ? argument.toString()
                        : "a " + argument.getClass().getSimpleName();
    }

    private static String describe(Parameter parameter) {
        String type =
                switch (parameter.kind()) {
                    case BUFFER -> "global " + parameter.type() + "*";
                    case LOCAL -> "local " + parameter.type() + "*";
                    case WORD -> "a pointer or a long";
                    default -> parameter.type();
                };
        return (type + " " + parameter.name()).strip()
                + (parameter.bytes() > 0 ? " of " + parameter.bytes() + " bytes" : "");
    }

    @Override
    public String toString() {
        return parameters.stream().map(Signature::describe).collect(Collectors.joining(", ", kernel + "(", ")"));
    }
}
