package dev.baton.wrapper.kernel;

import dev.baton.wrapper.jobxml.Expression;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;

/** A launch or a swap that is ready to be queued. */
interface BoundAction {
    /** Gives an expression's value in the current step. */
    interface Evaluator extends Function<Expression, BigInteger> {
        /** The value of a bare {@code $STEP}. That is checked for all steps beforehand, so a loop need not work it out. */
        default long step(Expression bare) {
            return apply(bare).longValue();
        }
    }

    void run(Evaluator evaluator);

    /** The numbers that it is made from, each with the values that it may have here. */
    default List<Expression> uses() {
        return List.of();
    }
}
