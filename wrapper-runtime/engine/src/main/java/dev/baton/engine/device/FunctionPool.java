package dev.baton.engine.device;

import dev.baton.engine.io.Log;
import dev.baton.shims.gpu.GpuFunction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The driver's instances of one kernel. An app may make any number of {@code Kernel}s and never closes one, so they
 * borrow from a few instances in turn, and one that has lost its instance sets its arguments again on another.
 */
final class FunctionPool {
    private static final int MAX_INSTANCES = 64;

    /** An instance, and the kernel whose size and arguments it holds. */
    static final class Loan {
        final FunctionPool pool;
        final GpuFunction function;

        @Nullable
        Object holder;

        private Loan(FunctionPool pool, GpuFunction function) {
            this.pool = pool;
            this.function = function;
        }
    }

    final Pacer pacer;
    private final Signature signature;
    private final Supplier<GpuFunction> maker;
    private final Log log;
    private final Deque<Loan> oldestFirst = new ArrayDeque<>();
    private double mostItems;
    private boolean advised;

    FunctionPool(Signature signature, Supplier<GpuFunction> maker, Pacer pacer, Log log) {
        this.signature = signature;
        this.maker = maker;
        this.pacer = pacer;
        this.log = log;
    }

    Signature signature() {
        return signature;
    }

    Loan lendTo(Object holder) {
        Loan loan = oldestFirst.size() < MAX_INSTANCES ? new Loan(this, maker.get()) : oldestFirst.remove();
        loan.holder = holder;
        oldestFirst.add(loan);
        return loan;
    }

    /** Leaves an instance with its holder for good. */
    void giveAway(Loan loan) {
        oldestFirst.remove(loan);
    }

    void revoke() {
        oldestFirst.forEach(loan -> loan.holder = null);
    }

    /** Sets an instance's size. Returns whether it is so much larger than any before that its time is unknown. */
    boolean resize(GpuFunction function, long[] global, long @Nullable [] local) {
        function.setSize(global, signature.groupFor(global, local));
        if (!advised && !function.advice().isEmpty()) {
            advised = true;
            log.warning("the kernel " + signature.kernel() + " is slow: " + function.advice());
        }
        double items = 1;
        for (long count : global) {
            items *= count;
        }
        boolean unfamiliar = items >= 2 * mostItems;
        if (unfamiliar) {
            mostItems = items;
            pacer.unfamiliar();
        }
        return unfamiliar;
    }
}
