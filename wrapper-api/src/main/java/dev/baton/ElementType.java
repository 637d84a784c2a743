package dev.baton;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The type of an array's elements. A kernel's unsigned and vector types use the Java type of the same width.
 *
 * @param <A> the Java array that holds such elements
 */
public final class ElementType<A> {
    /** {@code char} and {@code uchar}. */
    public static final ElementType<byte[]> BYTE = new ElementType<>("char", 1, byte[].class);
    /** {@code short} and {@code ushort}. */
    public static final ElementType<short[]> SHORT = new ElementType<>("short", 2, short[].class);
    /** {@code int} and {@code uint}. */
    public static final ElementType<int[]> INT = new ElementType<>("int", 4, int[].class);
    /** {@code long} and {@code ulong}. */
    public static final ElementType<long[]> LONG = new ElementType<>("long", 8, long[].class);
    /** {@code float}. */
    public static final ElementType<float[]> FLOAT = new ElementType<>("float", 4, float[].class);
    /** {@code double}. */
    public static final ElementType<double[]> DOUBLE = new ElementType<>("double", 8, double[].class);

    private static final List<ElementType<?>> ALL = List.of(BYTE, SHORT, INT, LONG, FLOAT, DOUBLE);

    private final String name;
    private final int bytes;
    private final Class<A> arrayClass;

    private ElementType(String name, int bytes, Class<A> arrayClass) {
        this.name = name;
        this.bytes = bytes;
        this.arrayClass = arrayClass;
    }

    /** The type for an OpenCL scalar name, from {@code char} to {@code ulong}, {@code float} or {@code double}. */
    public static Optional<ElementType<?>> named(String name) {
        for (ElementType<?> type : ALL) {
            if (name.equals(type.name) || (!type.floating() && name.equals("u" + type.name))) {
                return Optional.of(type);
            }
        }
        return Optional.empty();
    }

    /**
     * The type of a Java array's elements.
     *
     * @throws IllegalArgumentException if it is not an array of one of the six types
     */
    @SuppressWarnings("unchecked") // The class was just compared.
    public static <A> ElementType<A> of(A array) {
        for (ElementType<?> type : ALL) {
            if (type.arrayClass == array.getClass()) {
                return (ElementType<A>) type;
            }
        }
        throw new IllegalArgumentException(
                array.getClass().getSimpleName() + " is not an array of byte, short, int, long, float or double");
    }

    /** The type of a boxed number; empty for anything else. */
    public static Optional<ElementType<?>> ofNumber(Object value) {
        return Optional.ofNullable(typeOf(value));
    }

    private static @Nullable ElementType<?> typeOf(Object value) {
        if (value instanceof Long) {
            return LONG;
        } else if (value instanceof Integer) {
            return INT;
        } else if (value instanceof Float) {
            return FLOAT;
        } else if (value instanceof Double) {
            return DOUBLE;
        }
        return value instanceof Short ? SHORT : value instanceof Byte ? BYTE : null;
    }

    /** Whether it is {@code float} or {@code double}. */
    public boolean floating() {
        return this == FLOAT || this == DOUBLE;
    }

    /**
     * A number as an element of this type, in the low bytes of a long. A whole number may be signed or unsigned.
     *
     * @throws IllegalArgumentException unless the type holds the number exactly
     */
    public long bits(Number value) {
        ElementType<?> given = typeOf(value);
        if (given != this && (given == null || !holds(value, given.floating()))) {
            throw new IllegalArgumentException("the type " + name + " cannot hold the "
                    + value.getClass().getSimpleName() + " " + value + " exactly");
        }
        return this == FLOAT
                ? Float.floatToRawIntBits(value.floatValue())
                : this == DOUBLE ? Double.doubleToRawLongBits(value.doubleValue()) : value.longValue();
    }

    private boolean holds(Number value, boolean givenFloating) {
        double real = value.doubleValue();
        long whole = value.longValue();
        // 2^63 is the one double that survives being clamped to a long and converted back.
        boolean both = (double) whole == real && (long) real == whole && real != 0x1p63;
        if (floating()) {
            return (givenFloating || both) && (this == DOUBLE || Double.compare((double) (float) real, real) == 0);
        }
        return (!givenFloating || both)
                && (this == LONG || whole >> (8 * bytes - 1) == -1 || whole >> (8 * bytes) == 0);
    }

    /** The size of one element. */
    public int bytes() {
        return bytes;
    }

    /** A Java array of this type. */
    public A newArray(int length) {
        return arrayClass.cast(Array.newInstance(arrayClass.getComponentType(), length));
    }

    /** Fills what remains of the buffer, little-endian, from this offset in the array. Its position stays. */
    public void encode(A array, int offset, ByteBuffer buffer) {
        ByteBuffer to = buffer.slice().order(ByteOrder.LITTLE_ENDIAN);
        int count = to.remaining() / bytes;
        switch (name) {
            case "char" -> to.put((byte[]) array, offset, count);
            case "short" -> to.asShortBuffer().put((short[]) array, offset, count);
            case "int" -> to.asIntBuffer().put((int[]) array, offset, count);
            case "long" -> to.asLongBuffer().put((long[]) array, offset, count);
            case "float" -> to.asFloatBuffer().put((float[]) array, offset, count);
            default -> to.asDoubleBuffer().put((double[]) array, offset, count);
        }
    }

    /** The reverse of {@link #encode}. */
    public void decode(ByteBuffer buffer, A array, int offset) {
        ByteBuffer from = buffer.slice().order(ByteOrder.LITTLE_ENDIAN);
        int count = from.remaining() / bytes;
        switch (name) {
            case "char" -> from.get((byte[]) array, offset, count);
            case "short" -> from.asShortBuffer().get((short[]) array, offset, count);
            case "int" -> from.asIntBuffer().get((int[]) array, offset, count);
            case "long" -> from.asLongBuffer().get((long[]) array, offset, count);
            case "float" -> from.asFloatBuffer().get((float[]) array, offset, count);
            default -> from.asDoubleBuffer().get((double[]) array, offset, count);
        }
    }

    /** The whole array as a buffer, which shares its contents. */
    public Buffer wrap(A array) {
        return switch (name) {
            case "char" -> ByteBuffer.wrap((byte[]) array);
            case "short" -> ShortBuffer.wrap((short[]) array);
            case "int" -> IntBuffer.wrap((int[]) array);
            case "long" -> LongBuffer.wrap((long[]) array);
            case "float" -> FloatBuffer.wrap((float[]) array);
            default -> DoubleBuffer.wrap((double[]) array);
        };
    }

    /** The OpenCL name of the signed type. */
    @Override
    public String toString() {
        return name;
    }
}
