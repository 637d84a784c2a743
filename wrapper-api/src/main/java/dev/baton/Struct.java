package dev.baton;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A C struct or a vector, which a kernel takes by value. It is laid out as OpenCL C lays it out. */
public final class Struct {
    private static final Set<Integer> WIDTHS = Set.of(2, 3, 4, 8, 16);

    private final byte[] bytes;
    private final int alignment;
    private final String type;

    private Struct(byte[] bytes, int alignment, String type) {
        this.bytes = bytes;
        this.alignment = alignment;
        this.type = type;
    }

    /**
     * A struct with these fields in this order, and with C's padding. A field is a boxed number of exactly its type, a
     * struct or a vector, or a Java array of numbers or of structs.
     */
    public static Struct of(Object... fields) {
        if (fields.length == 0) {
            throw new IllegalArgumentException("a struct needs at least one field");
        }
        Struct[] parts = new Struct[fields.length];
        int[] places = new int[fields.length];
        int alignment = 1;
        int end = 0;
        for (int i = 0; i < fields.length; i++) {
            parts[i] = field(fields[i], i);
            places[i] = aligned(end, parts[i].alignment);
            end = Math.addExact(places[i], parts[i].bytes.length);
            alignment = Math.max(alignment, parts[i].alignment);
        }
        byte[] all = new byte[aligned(end, alignment)];
        for (int i = 0; i < parts.length; i++) {
            System.arraycopy(parts[i].bytes, 0, all, places[i], parts[i].bytes.length);
        }
        return new Struct(all, alignment, "struct");
    }

    private static int aligned(int place, int alignment) {
        return Math.addExact(place, -place & (alignment - 1));
    }

    private static Struct field(@Nullable Object value, int index) {
        ElementType<?> number =
                value == null ? null : ElementType.ofNumber(value).orElse(null);
        if (value instanceof Struct struct) {
            return struct;
        } else if (value instanceof Struct[] structs) {
            return of((Object[]) structs);
        } else if (number != null && value instanceof Number given) {
            return new Struct(littleEndian(number.bits(given), number.bytes()), number.bytes(), "");
        } else if (value != null
                && value.getClass().isArray()
                && value.getClass().getComponentType().isPrimitive()) {
            ElementType<Object> element = ElementType.of(value);
            byte[] elements = new byte[java.lang.reflect.Array.getLength(value) * element.bytes()];
            element.encode(value, 0, ByteBuffer.wrap(elements));
            return new Struct(elements, element.bytes(), "");
        }
        throw new IllegalArgumentException("field " + (index + 1)
                + " of a struct must be a number, a Struct or an array of either, not "
                + (value == null ? "null" : "a " + value.getClass().getSimpleName()));
    }

    private static byte[] littleEndian(long bits, int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) (bits >> (Byte.SIZE * i));
        }
        return bytes;
    }

    /** A vector such as {@code float4}, from 2, 3, 4, 8 or 16 boxed numbers of exactly its components' type. */
    public static Struct vector(Number... components) {
        if (!WIDTHS.contains(components.length)) {
            throw new IllegalArgumentException("a vector has 2, 3, 4, 8 or 16 components, not " + components.length);
        }
        for (int i = 1; i < components.length; i++) {
            if (components[i].getClass() != components[0].getClass()) {
                throw new IllegalArgumentException("component " + (i + 1) + " of a vector is a "
                        + components[i].getClass().getSimpleName() + ", and the first is a "
                        + components[0].getClass().getSimpleName());
            }
        }
        Struct packed = of((Object[]) components);
        int size = packed.alignment * (components.length == 3 ? 4 : components.length);
        return new Struct(
                Arrays.copyOf(packed.bytes, size),
                size,
                ElementType.ofNumber(components[0]).orElseThrow().toString() + components.length);
    }

    /** A vector's OpenCL name with a signed type, such as {@code int4}; otherwise {@code struct}. */
    public String type() {
        return type;
    }

    /** Its size in bytes. */
    public int size() {
        return bytes.length;
    }

    /** Its bytes. For a device array of structs, give {@code Struct.of(structs).bytes()} to {@link Device#copyOf}. */
    public byte[] bytes() {
        return bytes.clone();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Struct struct && type.equals(struct.type) && Arrays.equals(bytes, struct.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
        return type.equals("struct") ? "a struct of " + bytes.length + " bytes" : type;
    }
}
