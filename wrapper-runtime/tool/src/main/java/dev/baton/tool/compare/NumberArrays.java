package dev.baton.tool.compare;

import dev.baton.wrapper.kernel.NumPyHeader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Compares two arrays of numbers, a block at a time. A raw array has a header of length 0, and no shape. */
final class NumberArrays {
    private final Rule rule;
    private final NumPyHeader header;
    /** The bytes of an element, or of one part of a complex element. */
    private final int width;

    private final int parts;
    private final boolean floating;
    private final float[] floats = new float[Contents.BLOCK / Float.BYTES];

    private long differing;
    private String firstDifference = "";
    private double largestGap;

    private NumberArrays(Rule rule, NumPyHeader header) {
        this.rule = rule;
        this.header = header;
        parts = header.type().startsWith("c") ? 2 : 1;
        width = Integer.parseInt(header.type().substring(1)) / parts;
        floating = header.type().matches("f[248]|c8|c16");
    }

    /** The streams stand at the first elements. */
    static Optional<String> difference(
            Rule rule, NumPyHeader first, InputStream one, NumPyHeader second, InputStream other) throws IOException {
        if (!first.type().equals(second.type())) {
            return Optional.of(
                    "the types are " + Comparison.quoted(first.type()) + " and " + Comparison.quoted(second.type()));
        } else if (!first.type().matches("b1|[iu][1248]|f([248]|16)|c(8|16|32)")) {
            return Optional.of("NumPy has no type " + Comparison.quoted(first.type()));
        } else if (!first.shape().equals(second.shape())) {
            return Optional.of(
                    "the shapes are " + NumPyHeader.tuple(first.shape()) + " and " + NumPyHeader.tuple(second.shape()));
        } else if (first.fortranOrder() != second.fortranOrder()) {
            return Optional.of("one is in C order, and the other in Fortran order");
        }
        return new NumberArrays(rule, first).compare(one, second, other);
    }

    private Optional<String> compare(InputStream one, NumPyHeader second, InputStream other) throws IOException {
        byte[] ones = new byte[Contents.BLOCK];
        byte[] others = new byte[Contents.BLOCK];
        double[] values = new double[floating ? Contents.BLOCK / width : 0];
        double[] otherValues = new double[values.length];
        long bytes = 0;
        int length;
        do {
            length = read(one, header, ones);
            int otherLength = read(other, second, others);
            if (length != otherLength) {
                boolean firstEnds = length < otherLength;
                long end = bytes + Math.min(length, otherLength);
                return Optional.of(
                        header.length() > 0 && end >= expectedBytes()
                                ? (firstEnds ? "the second" : "the first") + " goes on after its last element"
                                : Comparison.endsEarly(firstEnds, end + (firstEnds ? header : second).length()));
            }
            boolean identical = Arrays.equals(ones, 0, length, others, 0, length);
            int count = length / width;
            if (floating) {
                decode(ones, values, count);
                if (!identical) {
                    decode(others, otherValues, count);
                }
                compareFloats(bytes / width, count, values, identical ? values : otherValues);
            } else if (!identical) {
                compareBits(bytes / width, count, ones, others);
            }
            bytes += length;
        } while (length == ones.length);
        return verdict(bytes);
    }

    private Optional<String> verdict(long bytes) {
        if (header.length() == 0 && bytes % width != 0) {
            return Optional.of("both are short: " + bytes + " bytes end within an element of " + width);
        } else if (header.length() > 0 && bytes != expectedBytes()) {
            return Optional.of(
                    bytes < expectedBytes()
                            ? "both are short for the shape " + NumPyHeader.tuple(header.shape())
                            : "both go on after their last element");
        } else if (differing == 0) {
            return Optional.empty();
        }
        return Optional.of(firstDifference + "; " + differing + " of " + bytes / width + " numbers differ"
                + (largestGap > 0 ? ", by up to " + text(largestGap) : ""));
    }

    /** A double, so that an absurd shape cannot overflow. */
    private double expectedBytes() {
        return header.shape().stream().mapToDouble(size -> size).reduce(width * parts, (a, b) -> a * b);
    }

    /** Fills a block, little-endian. */
    private int read(InputStream stream, NumPyHeader source, byte[] block) throws IOException {
        int length = stream.readNBytes(block, 0, block.length);
        for (int start = 0; source.bigEndian() && start + width <= length; start += width) {
            for (int low = start, high = start + width - 1; low < high; low++, high--) {
                byte held = block[low];
                block[low] = block[high];
                block[high] = held;
            }
        }
        return length;
    }

    private void decode(byte[] block, double[] values, int count) {
        ByteBuffer buffer = ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN);
        if (width == Double.BYTES) {
            buffer.asDoubleBuffer().get(values, 0, count);
        } else if (width == Float.BYTES) {
            buffer.asFloatBuffer().get(floats, 0, count);
            for (int i = 0; i < count; i++) {
                values[i] = floats[i];
            }
        } else {
            for (int i = 0; i < count; i++) {
                values[i] = half(buffer.getShort());
            }
        }
    }

    /** IEEE 754's binary16: a sign, five bits of exponent and ten of fraction. */
    private static double half(short bits) {
        int exponent = (bits >> 10) & 0x1f;
        int fraction = bits & 0x3ff;
        double magnitude = exponent == 0x1f
                ? (fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN)
                : exponent == 0 ? fraction * 0x1p-24 : (0x400 + fraction) * 0x1p-25 * (1 << exponent);
        return bits < 0 ? -magnitude : magnitude;
    }

    private void compareFloats(long start, int count, double[] ones, double[] others) {
        // With no tolerance, 0.0 and -0.0 differ, as they do for a validator that compares bytes.
        boolean bitwise = !rule.tolerant() && ones != others;
        for (int i = 0; i < count; i++) {
            double one = ones[i];
            double other = others[i];
            if (one == other ? bitwise && one == 0 && Double.compare(one, other) != 0 : !rule.close(one, other)) {
                if (differing++ == 0) {
                    firstDifference = element(start + i) + " is " + text(one) + " and " + text(other);
                }
                double gap = Math.abs(one - other);
                largestGap = gap > largestGap ? gap : largestGap;
            }
        }
    }

    private void compareBits(long start, int count, byte[] ones, byte[] others) {
        for (int i = 0; i < count; i++) {
            int at = i * width;
            if (!Arrays.equals(ones, at, at + width, others, at, at + width) && differing++ == 0) {
                firstDifference = element(start + i)
                        + (width > Long.BYTES
                                ? " differs"
                                : " is " + integer(ones, at) + " and " + integer(others, at));
            }
        }
    }

    private String integer(byte[] block, int at) {
        boolean signed = header.type().startsWith("i");
        long value = signed && block[at + width - 1] < 0 ? -1 : 0;
        for (int i = width - 1; i >= 0; i--) {
            value = value << 8 | (block[at + i] & 0xff);
        }
        return signed ? Long.toString(value) : Long.toUnsignedString(value);
    }

    private String text(double value) {
        return width == Double.BYTES ? Double.toString(value) : Float.toString((float) value);
    }

    /** Names the number at a position in the file by its indices. */
    private String element(long position) {
        long rest = position / parts;
        List<Long> shape = header.shape();
        List<Long> indices = new ArrayList<>();
        for (int axis = 0; axis < shape.size(); axis++) {
            long size = Math.max(1, shape.get(header.fortranOrder() ? axis : shape.size() - 1 - axis));
            indices.add(header.fortranOrder() ? axis : 0, rest % size);
            rest /= size;
        }
        return (parts == 1 ? "" : position % 2 == 0 ? "the real part of " : "the imaginary part of ") + "element "
                + (shape.isEmpty() ? List.of(rest) : indices);
    }
}
