package dev.baton.wrapper.jobxml;

import java.math.BigInteger;
import java.util.List;
import java.util.Optional;

/** The arithmetic of {@code $( )}. It is exact, and rounds as C does. */
enum Operator {
    ADD("+"),
    SUBTRACT("-"),
    MULTIPLY("*"),
    DIVIDE("/"),
    REMAINDER("%"),
    SHIFT_LEFT("<<"),
    SHIFT_RIGHT(">>"),
    MIN("min"),
    MAX("max"),
    ROUND_UP("roundup");

    private static final Interval SHIFTS = Interval.of(0, 64);

    final String spelling;

    Operator(String spelling) {
        this.spelling = spelling;
    }

    /** The result. The message of an {@link ArithmeticException} completes a sentence about the expression. */
    BigInteger apply(BigInteger left, BigInteger right) {
        Optional<String> fault = fault(Interval.only(right));
        if (fault.isPresent()) {
            throw new ArithmeticException(fault.get());
        }
        BigInteger result = exact(left, right);
        if (!Interval.ANY.contains(result)) {
            throw new ArithmeticException("overflows 64 bits");
        }
        return result;
    }

    /** Bounds on the result for all such operands; empty if it may fail for some. */
    Optional<Interval> bounds(Interval left, Interval right) {
        if (fault(right).isPresent()) {
            return Optional.empty();
        }
        Interval result;
        if (this == REMAINDER) {
            result = remainders(left, right);
        } else if (this == ROUND_UP && !right.isSingle()) {
            result = new Interval(left.least(), left.most().add(right.most()).subtract(BigInteger.ONE));
        } else {
            // The others only rise or only fall with each operand.
            BigInteger least = exact(left.least(), right.least());
            BigInteger most = least;
            for (BigInteger corner : List.of(
                    exact(left.least(), right.most()),
                    exact(left.most(), right.least()),
                    exact(left.most(), right.most()))) {
                least = least.min(corner);
                most = most.max(corner);
            }
            result = new Interval(least, most);
        }
        return Interval.ANY.contains(result) ? Optional.of(result) : Optional.empty();
    }

    private static Interval remainders(Interval left, Interval right) {
        BigInteger divisor = right.least();
        if (right.isSingle() && left.least().divide(divisor).equals(left.most().divide(divisor))) {
            return new Interval(left.least().remainder(divisor), left.most().remainder(divisor));
        }
        BigInteger largest = right.least().abs().max(right.most().abs()).subtract(BigInteger.ONE);
        return new Interval(
                left.least().min(BigInteger.ZERO).max(largest.negate()),
                left.most().max(BigInteger.ZERO).min(largest));
    }

    private Optional<String> fault(Interval right) {
        if ((this == DIVIDE || this == REMAINDER) && right.contains(BigInteger.ZERO)) {
            return Optional.of("divides by zero");
        } else if ((this == SHIFT_LEFT || this == SHIFT_RIGHT) && !SHIFTS.contains(right)) {
            return Optional.of("shifts by " + right.least() + " bits, which is not " + SHIFTS);
        } else if (this == ROUND_UP && right.least().signum() <= 0) {
            return Optional.of("rounds up to a multiple of " + right.least());
        }
        return Optional.empty();
    }

    private BigInteger exact(BigInteger left, BigInteger right) {
        return switch (this) {
            case ADD -> left.add(right);
            case SUBTRACT -> left.subtract(right);
            case MULTIPLY -> left.multiply(right);
            case DIVIDE -> left.divide(right);
            case REMAINDER -> left.remainder(right);
            case SHIFT_LEFT -> left.shiftLeft(right.intValue());
            case SHIFT_RIGHT -> left.shiftRight(right.intValue());
            case MIN -> left.min(right);
            case MAX -> left.max(right);
            case ROUND_UP -> left.add(left.negate().mod(right));
        };
    }
}
