package dev.baton.wrapper.jobxml;

import java.math.BigInteger;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** C's numeric literals, with OpenCL's widths. */
final class Literal {
    private static final Pattern INTEGER =
            Pattern.compile("([-+]?)(0x[0-9a-f]{1,16}|0|[1-9][0-9]{0,19})(u?l{0,2}|l{1,2}u)");
    private static final Pattern REAL = Pattern.compile("[-+]?((\\d+\\.\\d*|\\.\\d+)(e[-+]?\\d+)?|\\d+e[-+]?\\d+)f?");

    private Literal() {}

    /** A boxed number with the literal's bits; empty if it is none, or does not fit its type. */
    static Optional<Object> parse(String literal) {
        String text = literal.toLowerCase(Locale.ROOT);
        if (REAL.matcher(text).matches()) {
            Number real = text.endsWith("f") ? (Number) Float.valueOf(text) : (Number) Double.valueOf(text);
            return Double.isFinite(real.doubleValue()) ? Optional.of(real) : Optional.empty();
        }
        Matcher parts = INTEGER.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        boolean hex = parts.group(2).startsWith("0x");
        BigInteger value = new BigInteger(parts.group(1) + parts.group(2).substring(hex ? 2 : 0), hex ? 16 : 10);
        int signBit = (hex || parts.group(3).contains("u")) && value.signum() >= 0 ? 0 : 1;
        if (value.bitLength() + signBit <= 32 && !parts.group(3).contains("l")) {
            return Optional.of(value.intValue());
        }
        return value.bitLength() + signBit <= 64 ? Optional.of(value.longValue()) : Optional.empty();
    }
}
