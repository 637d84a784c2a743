package dev.baton.wrapper.jobxml;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers as text: C's literals, with OpenCL's widths, and the plain numbers of sizes and parameters. */
final class Literal {
    private static final Pattern INTEGER =
            Pattern.compile("([-+]?)(0x[0-9a-f]{1,16}|0|[1-9][0-9]{0,19})(u?l{0,2}|l{1,2}u)");
    private static final Pattern REAL = Pattern.compile("[-+]?((\\d+\\.\\d*|\\.\\d+)(e[-+]?\\d+)?|\\d+e[-+]?\\d+)f?");

    private static final Pattern DECIMAL = Pattern.compile("([-+]?(\\d+\\.?\\d*|\\.\\d+))(e[-+]?\\d{1,3})?");
    private static final Pattern HEX = Pattern.compile("[-+]?0x[0-9a-f]+");

    /** 20.000 is twenty thousand in much of the world. */
    private static final Pattern THOUSANDS = Pattern.compile("[-+]?[1-9]\\d{0,2}\\.000");

    private static final int MAX_LENGTH = 400;

    private Literal() {}

    /** A whole number such as 20000, 2e4 or 0x4E20; empty if the text is none. */
    static Optional<BigInteger> whole(String number) {
        String text = number.length() > MAX_LENGTH ? "" : number.toLowerCase(Locale.ROOT);
        if (HEX.matcher(text).matches()) {
            return Optional.of(new BigInteger(text.replace("0x", ""), 16));
        } else if (!DECIMAL.matcher(text).matches() || THOUSANDS.matcher(text).matches()) {
            return Optional.empty();
        }
        BigDecimal value = new BigDecimal(text).stripTrailingZeros();
        return value.scale() <= 0 ? Optional.of(value.toBigInteger()) : Optional.empty();
    }

    /** A {@code Float} or a {@code Double}; empty if the text is no number, or rounds to infinity or to zero. */
    static Optional<Number> real(String number, boolean single) {
        String text = number.length() > MAX_LENGTH ? "" : number.toLowerCase(Locale.ROOT);
        Matcher parts = DECIMAL.matcher(text.endsWith("f") ? text.substring(0, text.length() - 1) : text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        Number value = single ? (Number) Float.valueOf(parts.group()) : (Number) Double.valueOf(parts.group());
        boolean vanished = value.doubleValue() == 0 && new BigDecimal(parts.group(1)).signum() != 0;
        return Double.isFinite(value.doubleValue()) && !vanished ? Optional.of(value) : Optional.empty();
    }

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
