package dev.baton.wrapper.jobxml;

import java.util.List;
import java.util.Optional;

/** One of a launch's {@code args}. */
public sealed interface Argument {
    /** A buffer, or the values or the counter of some hits, by the name that {@code args} has for it. */
    record Array(String name) implements Argument {}

    /** A null pointer. */
    record Null() implements Argument {}

    /** A vector or a struct, passed by value. */
    record Compound(boolean vector, List<Argument> parts) implements Argument {}

    /** A {@code <local>}: memory that each work-group has to itself. */
    record Local(NumberType type, Expression count) implements Argument {}

    /** A literal, as a boxed number of its type. */
    record Fixed(Object value) implements Argument {}

    /** A floating-point parameter, given as this type. */
    record Real(String param, NumberType type) implements Argument {}

    /**
     * A whole number that is worked out.
     *
     * @param type empty if it takes the type of the kernel's parameter
     */
    record Whole(Expression value, Optional<NumberType> type) implements Argument {}
}
