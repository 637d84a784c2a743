package dev.baton.wrapper.jobxml;

import java.math.BigInteger;

/** The whole numbers from one to another, both included. */
public record Interval(BigInteger least, BigInteger most) {
    /** What a {@code long} or a {@code ulong} can hold. Arithmetic that leaves it has overflowed. */
    static final Interval ANY = new Interval(
            BigInteger.valueOf(Long.MIN_VALUE), BigInteger.ONE.shiftLeft(64).subtract(BigInteger.ONE));

    public static Interval of(long least, long most) {
        return new Interval(BigInteger.valueOf(least), BigInteger.valueOf(most));
    }

    public static Interval only(BigInteger value) {
        return new Interval(value, value);
    }

    public boolean contains(BigInteger value) {
        return least.compareTo(value) <= 0 && value.compareTo(most) <= 0;
    }

    public boolean contains(Interval other) {
        return contains(other.least) && contains(other.most);
    }

    public boolean isSingle() {
        return least.equals(most);
    }

    @Override
    public String toString() {
        return "from " + least + " to " + most;
    }
}
