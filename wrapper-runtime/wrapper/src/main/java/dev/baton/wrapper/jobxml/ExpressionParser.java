package dev.baton.wrapper.jobxml;

import dev.baton.wrapper.jobxml.Expression.Constant;
import dev.baton.wrapper.jobxml.Expression.Name;
import dev.baton.wrapper.jobxml.Expression.Node;
import dev.baton.wrapper.jobxml.Expression.Operation;
import java.math.BigInteger;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Reads {@code $name} or {@code $( )}, with C's precedence. */
final class ExpressionParser {
    /** The most characters in one {@code $( )}. */
    static final int MAX_LENGTH = 500;

    /** From the loosest to the tightest. */
    private static final List<List<Operator>> LEVELS = List.of(
            List.of(Operator.SHIFT_LEFT, Operator.SHIFT_RIGHT),
            List.of(Operator.ADD, Operator.SUBTRACT),
            List.of(Operator.MULTIPLY, Operator.DIVIDE, Operator.REMAINDER));

    private final Cursor cursor;
    private final Names scope;
    private final int start;
    private final Set<String> names = new LinkedHashSet<>();

    private ExpressionParser(Cursor cursor, Names scope) {
        this.cursor = cursor;
        this.scope = scope;
        start = cursor.position();
    }

    /** Reads the one that starts at the cursor's dollar sign. */
    static Expression read(Cursor cursor, Names scope) {
        ExpressionParser parser = new ExpressionParser(cursor, scope);
        cursor.expect("$");
        Node root = cursor.sees("(") ? parser.operand() : parser.name(cursor.read(Cursor::isNamePart));
        return new Expression(
                cursor.line, cursor.since(parser.start), root, List.copyOf(parser.names), "a number", Interval.ANY);
    }

    private Node chain(int level) {
        if (level == LEVELS.size()) {
            return operand();
        }
        Node left = chain(level + 1);
        for (int tried = 0; tried < LEVELS.get(level).size(); tried++) {
            Operator operator = LEVELS.get(level).get(tried);
            if (cursor.skipSpace().take(operator.spelling)) {
                left = new Operation(operator, left, chain(level + 1));
                tried = -1;
            }
        }
        return left;
    }

    private Node operand() {
        if (cursor.skipSpace().position() - start > MAX_LENGTH) {
            throw cursor.error("has an expression of more than " + MAX_LENGTH + " characters");
        } else if (cursor.take("-")) {
            return new Operation(Operator.SUBTRACT, new Constant(BigInteger.ZERO), operand());
        }
        // As in a shell's arithmetic, a dollar sign is allowed and changes nothing.
        cursor.take("$");
        if (cursor.open("(")) {
            Node inner = chain(0);
            if (!cursor.sees(")")) {
                throw cursor.lacks("+, -, *, /, %, <<, >> or )");
            }
            cursor.close(")");
            return inner;
        }
        String word = cursor.read(Cursor::isNamePart);
        if (!word.isEmpty() && Character.isDigit(word.charAt(0))) {
            return number(word + cursor.read(c -> c == '.' || Cursor.isNamePart(c)));
        }
        for (Operator function : List.of(Operator.MIN, Operator.MAX, Operator.ROUND_UP)) {
            if (word.equals(function.spelling) && cursor.skipSpace().open("(")) {
                Node left = chain(0);
                cursor.expect(",");
                Node right = chain(0);
                cursor.close(")");
                return new Operation(function, left, right);
            }
        }
        return name(word);
    }

    private Node number(String word) {
        if (word.length() > 1 && word.charAt(0) == '0' && Character.isDigit(word.charAt(1))) {
            throw cursor.error("has " + word + ", which C would take for octal: leave the 0 out");
        }
        return new Constant(Literal.whole(word)
                .filter(Interval.ANY::contains)
                .orElseThrow(() -> cursor.error("has " + word + ", which is not a whole number of up to 64 bits")));
    }

    private Node name(String word) {
        if (word.isEmpty()) {
            throw cursor.lacks("a name or a number");
        }
        String name = word;
        if (!cursor.take(".")) {
            scope.requireWhole(word, cursor);
        } else if (scope.hits().contains(word)) {
            cursor.expect("capacity");
            name = KernelSpec.capacityOf(word);
        } else {
            scope.requireBuffer(word, cursor);
            if (cursor.take("count")) {
                name = KernelSpec.countOf(word);
            } else if (cursor.take("shape[")) {
                String axis = cursor.skipSpace().read(c -> c >= '0' && c <= '9');
                if (axis.isEmpty() || axis.length() > 2) {
                    throw cursor.error("needs an axis, such as shape[0]");
                }
                cursor.expect("]");
                name = KernelSpec.shapeOf(word, Integer.parseInt(axis));
            } else {
                throw cursor.lacks("count or shape[0]");
            }
        }
        names.add(name);
        return new Name(name);
    }
}
