package dev.baton.wrapper.jobxml;

import dev.baton.BatonException;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * A whole number in a kernel task: a literal, {@code $name}, or arithmetic in {@code $( )}.
 *
 * @param text how it is written
 * @param names the names that it uses, such as {@code seed}, {@code now.shape[1]} or {@code STEP}
 * @param role what it is for, such as "count", for messages
 * @param allowed the values that make sense for that
 */
public record Expression(int line, String text, Node root, List<String> names, String role, Interval allowed) {
    /** A span of up to this many values is always decided, if need be one by one. That costs far less than its steps. */
    private static final BigInteger SHORT_SPAN = BigInteger.valueOf(50_000);

    /** How many parts of a longer span are looked at. Closing in on one bad value takes at most 130. */
    private static final int EFFORT = 2_000;

    /** A part of an expression. */
    sealed interface Node {}

    record Constant(BigInteger value) implements Node {}

    record Name(String name) implements Node {}

    record Operation(Operator operator, Node left, Node right) implements Node {}

    static Expression of(int line, BigInteger value) {
        return new Expression(line, value.toString(), new Constant(value), List.of(), "a number", Interval.ANY);
    }

    /** The same, for a use in which it must have one of these values. */
    public Expression as(String newRole, Interval newAllowed) {
        return new Expression(line, text, root, names, newRole, newAllowed);
    }

    /** An expression that fails unless this one is a multiple of the other. */
    public Expression multipleOf(Expression divisor, String newRole) {
        return combine(Operator.REMAINDER, divisor).as(newRole, Interval.of(0, 0));
    }

    Expression combine(Operator operator, Expression right) {
        List<String> both = new ArrayList<>(names);
        both.removeAll(right.names);
        both.addAll(right.names);
        return new Expression(
                line,
                text + " " + operator.spelling + " " + right.text,
                new Operation(operator, root, right.root),
                both,
                role,
                allowed);
    }

    /** Whether it is just this name. */
    public boolean is(String name) {
        return root instanceof Name only && only.name().equals(name);
    }

    /**
     * Its value, given one for each of its names.
     *
     * @throws BatonException naming the line, the cause and those values
     */
    public BigInteger value(Map<String, BigInteger> values) {
        BigInteger value;
        try {
            value = value(root, values);
        } catch (ArithmeticException e) {
            throw error(text + " " + e.getMessage(), values);
        }
        if (!allowed.contains(value)) {
            String wanted = allowed.isSingle() ? "be " + allowed.least() : "be a whole number " + allowed;
            String found = root instanceof Constant ? ", not " : ", but " + text + " is ";
            throw error(role + " must " + wanted + found + value, values);
        }
        return value;
    }

    private static BigInteger value(Node node, Map<String, BigInteger> values) {
        if (node instanceof Operation operation) {
            return operation.operator().apply(value(operation.left(), values), value(operation.right(), values));
        }
        return node instanceof Name name ? Objects.requireNonNull(values.get(name.name())) : ((Constant) node).value();
    }

    /**
     * Throws as {@link #value} would for any value of one name. Bounds on the result clear most expressions at once,
     * and the span is halved where they do not. A very long span may be left with parts that were not decided.
     */
    public void verify(Map<String, BigInteger> values, String variable, Interval span) {
        Map<String, BigInteger> point = new HashMap<>(values);
        Deque<Interval> open = new ArrayDeque<>(List.of(span));
        boolean isShort = span.most().subtract(span.least()).compareTo(SHORT_SPAN) < 0;
        for (int effort = 0; (isShort || effort < EFFORT) && !open.isEmpty(); effort++) {
            Interval part = open.removeFirst();
            if (part.isSingle() || !names.contains(variable)) {
                point.put(variable, part.least());
                value(point);
            } else if (!holds(values, variable, part)) {
                BigInteger middle = part.least().add(part.most()).shiftRight(1);
                open.addFirst(new Interval(middle.add(BigInteger.ONE), part.most()));
                open.addFirst(new Interval(part.least(), middle));
            }
        }
        // Even if the search has given up, the last value is tried.
        point.put(variable, span.most());
        value(point);
    }

    /** Whether bounds on the result show that no value of one name, in this span, makes it fail. */
    public boolean holds(Map<String, BigInteger> values, String variable, Interval span) {
        Optional<Interval> bounds = bounds(root, values, variable, span);
        return bounds.isPresent() && allowed.contains(bounds.get());
    }

    private static Optional<Interval> bounds(
            Node node, Map<String, BigInteger> values, String variable, Interval span) {
        if (node instanceof Operation operation) {
            Optional<Interval> left = bounds(operation.left(), values, variable, span);
            Optional<Interval> right = bounds(operation.right(), values, variable, span);
            if (left.isEmpty() || right.isEmpty()) {
                return Optional.empty();
            }
            Optional<Interval> result = operation.operator().bounds(left.get(), right.get());
            boolean divides = result.isPresent()
                    && operation.operator() == Operator.REMAINDER
                    && right.get().isSingle()
                    && factor(operation.left(), values, variable)
                                    .remainder(right.get().least())
                                    .signum()
                            == 0;
            return divides ? Optional.of(Interval.only(BigInteger.ZERO)) : result;
        }
        return Optional.of(
                node instanceof Name name && name.name().equals(variable) ? span : Interval.only(value(node, values)));
    }

    /** A number that divides the node's value, whatever the variable's. No part of the node may be able to fail. */
    private static BigInteger factor(Node node, Map<String, BigInteger> values, String variable) {
        if (!(node instanceof Operation operation)) {
            return node instanceof Name name && name.name().equals(variable) ? BigInteger.ONE : value(node, values);
        }
        BigInteger left = factor(operation.left(), values, variable);
        BigInteger right = factor(operation.right(), values, variable);
        return switch (operation.operator()) {
            case MULTIPLY -> left.multiply(right);
            case ROUND_UP -> right;
            case SHIFT_LEFT -> left;
            case ADD, SUBTRACT, REMAINDER, MIN, MAX -> left.gcd(right);
            case DIVIDE, SHIFT_RIGHT -> BigInteger.ONE;
        };
    }

    /** Its value, and how that came about. */
    public String describe(Map<String, BigInteger> values) {
        return root instanceof Constant ? text : text + " = " + value(values);
    }

    private BatonException error(String cause, Map<String, BigInteger> values) {
        StringJoiner given = new StringJoiner(", ", ", with ", "").setEmptyValue("");
        if (!(root instanceof Name)) {
            names.forEach(name -> given.add(name + " = " + values.get(name)));
        }
        return KernelSpec.error(line, cause + given);
    }
}
