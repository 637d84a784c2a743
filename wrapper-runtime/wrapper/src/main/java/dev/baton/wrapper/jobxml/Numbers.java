package dev.baton.wrapper.jobxml;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads the whole numbers of a kernel task's tags and attributes: each a literal, {@code $name} or {@code $( )}. */
final class Numbers {
    private Numbers() {}

    static Expression required(Tags tags, String what, Interval allowed, Names names) {
        return single(tags.required(what), tags, what, allowed, names);
    }

    static Optional<Expression> optional(Tags tags, String what, Interval allowed, Names names) {
        String text = tags.text(what);
        return text.isEmpty() ? Optional.empty() : Optional.of(single(text, tags, what, allowed, names));
    }

    static Expression or(long otherwise, Tags tags, String what, Interval allowed, Names names) {
        return optional(tags, what, allowed, names).orElse(Expression.of(tags.line(), BigInteger.valueOf(otherwise)));
    }

    /** One for each axis, with spaces between them. */
    static List<Expression> list(Tags tags, String what, int mostAxes, Interval allowed, Names names) {
        List<Expression> numbers = new ArrayList<>();
        for (Cursor cursor = new Cursor(tags.text(what), tags.line()); cursor.nextItem(); ) {
            if (numbers.size() == mostAxes) {
                throw Tags.error(tags.line(), what + " has more than " + mostAxes + " dimensions");
            }
            numbers.add(next(cursor, what, allowed, names));
        }
        return List.copyOf(numbers);
    }

    private static Expression single(String text, Tags tags, String what, Interval allowed, Names names) {
        Cursor cursor = new Cursor(text, tags.lineOf(what));
        Expression number = next(cursor, what, allowed, names);
        if (!cursor.atEnd()) {
            throw Tags.error(
                    cursor.line, what + " must be one number, not " + Cursor.quote(text) + ": arithmetic goes in $( )");
        }
        return number;
    }

    private static Expression next(Cursor cursor, String what, Interval allowed, Names names) {
        if (cursor.sees("$")) {
            return ExpressionParser.read(cursor, names).as(what, allowed);
        }
        String word = cursor.read(c -> !Cursor.isSpace(c));
        BigInteger value = Literal.whole(word)
                .filter(allowed::contains)
                .orElseThrow(() -> Tags.error(
                        cursor.line,
                        what + " must be a whole number " + allowed + ", $NAME or $( ), not " + Cursor.quote(word)));
        return Expression.of(cursor.line, value).as(what, allowed);
    }
}
