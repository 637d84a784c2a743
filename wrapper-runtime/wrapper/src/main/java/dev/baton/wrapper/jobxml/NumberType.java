package dev.baton.wrapper.jobxml;

import dev.baton.ElementType;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Optional;

/** OpenCL's scalar types. Unlike an {@link ElementType}, one tells signed from unsigned. */
public enum NumberType {
    CHAR(ElementType.BYTE),
    UCHAR(ElementType.BYTE),
    SHORT(ElementType.SHORT),
    USHORT(ElementType.SHORT),
    INT(ElementType.INT),
    UINT(ElementType.INT),
    LONG(ElementType.LONG),
    ULONG(ElementType.LONG),
    FLOAT(ElementType.FLOAT),
    DOUBLE(ElementType.DOUBLE);

    @SuppressWarnings("ImmutableEnumChecker") // An element type never changes.
    private final ElementType<?> element;

    NumberType(ElementType<?> element) {
        this.element = element;
    }

    public static Optional<NumberType> named(String name) {
        for (NumberType type : values()) {
            if (type.toString().equals(name)) {
                return Optional.of(type);
            }
        }
        return Optional.empty();
    }

    public ElementType<?> element() {
        return element;
    }

    public boolean isReal() {
        return this == FLOAT || this == DOUBLE;
    }

    public boolean isUnsigned() {
        return name().startsWith("U");
    }

    /** The whole numbers that it takes. A floating-point type rounds them. */
    public Interval range() {
        BigInteger half = BigInteger.ONE.shiftLeft(8 * element.bytes() - 1);
        if (isReal()) {
            return Interval.ANY;
        }
        return isUnsigned()
                ? new Interval(BigInteger.ZERO, half.shiftLeft(1).subtract(BigInteger.ONE))
                : new Interval(half.negate(), half.subtract(BigInteger.ONE));
    }

    /** The whole numbers that this type or its twin with the other sign takes. */
    public Interval rangeOfEitherSign() {
        int bits = 8 * element.bytes();
        return new Interval(
                BigInteger.ONE.shiftLeft(bits - 1).negate(),
                BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE));
    }

    /** A number in its range, as a kernel's argument. */
    public Number box(Number value) {
        return switch (this) {
            case CHAR, UCHAR -> Byte.valueOf(value.byteValue());
            case SHORT, USHORT -> Short.valueOf(value.shortValue());
            case INT, UINT -> Integer.valueOf(value.intValue());
            case LONG, ULONG -> Long.valueOf(value.longValue());
            case FLOAT -> Float.valueOf(value.floatValue());
            case DOUBLE -> Double.valueOf(value.doubleValue());
        };
    }

    /** The value of a text, as a {@code BigInteger}, a {@code Float} or a {@code Double}; empty if it has none. */
    Optional<? extends Number> parse(String text) {
        return isReal()
                ? Literal.real(text, this == FLOAT)
                : Literal.whole(text).filter(range()::contains);
    }

    /** What {@link #parse} takes, for messages. */
    String wanted() {
        return isReal() ? "a number such as 0.2 or 1e-3 that a " + this + " can hold" : "a whole number " + range();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
