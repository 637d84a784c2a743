package dev.baton.tool.compare;

import dev.baton.BatonException;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How one output is compared.
 *
 * @param type {@code half}, {@code float} or {@code double} for a raw array; a NumPy file gives its own
 * @param relative the difference allowed, as a share of the larger magnitude
 * @param absolute the difference allowed on top of that
 */
public record Rule(Mode mode, Optional<String> type, double relative, double absolute) {
    public static final Rule EXACT = new Rule(Mode.VALUES, Optional.empty(), 0, 0);

    /** What a file is taken to be. */
    public enum Mode {
        /** Numbers if their type is known, a zip's entries, or else bytes. */
        VALUES,
        /** Bytes, whatever the format. */
        BYTES,
        /** Lines in any order. */
        LINES,
        /** Anything. */
        IGNORED;

        static Mode named(String name) {
            return Stream.of(values())
                    .filter(mode -> mode.name().toLowerCase(Locale.ROOT).equals(name))
                    .findFirst()
                    .orElseThrow(
                            () -> new BatonException("as=\"" + name + "\" is not values, bytes, lines or ignored"));
        }
    }

    public Rule {
        if (!(relative >= 0 && relative < 1)) {
            throw new BatonException("a relative tolerance must be at least 0 and below 1, not " + relative);
        } else if (!(absolute >= 0 && Double.isFinite(absolute))) {
            throw new BatonException("an absolute tolerance must be finite and at least 0, not " + absolute);
        } else if (type.isPresent() && !type.get().matches("half|float|double")) {
            throw new BatonException("the type " + type.get() + " is not half, float or double");
        } else if (mode != Mode.VALUES && (type.isPresent() || relative > 0 || absolute > 0)) {
            throw new BatonException("a type or a tolerance suits only an array of numbers");
        }
    }

    /** Whether only the same contents agree. */
    public boolean exact() {
        return mode == Mode.BYTES || (mode == Mode.VALUES && !tolerant());
    }

    boolean tolerant() {
        return relative > 0 || absolute > 0;
    }

    /** The type as NumPy writes it. */
    Optional<String> numPyType() {
        return type.map(name -> name.equals("half") ? "f2" : name.equals("float") ? "f4" : "f8");
    }

    /** NaN is close to nothing, and an infinity only to itself. */
    boolean close(double first, double second) {
        double gap = Math.abs(first - second);
        return first == second
                || (Double.isFinite(gap) && gap <= absolute + relative * Math.max(Math.abs(first), Math.abs(second)));
    }
}
