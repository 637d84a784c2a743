package dev.baton.engine.device;

import dev.baton.engine.io.Log;
import dev.baton.shims.gpu.GpuException;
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

        /** The work items in a group, or 0 if the driver chooses. */
        private long groupItems;

        /** Launches of one kind take about the same time. */
        private int kind;

        private Loan(FunctionPool pool, GpuFunction function) {
            this.pool = pool;
            this.function = function;
        }
    }

    final Pacer pacer;
    private final OpenDevice device;
    private final Signature signature;
    private final Supplier<GpuFunction> maker;
    private final Requirements requirements;
    private final Log log;
    private final Deque<Loan> oldestFirst = new ArrayDeque<>();
    private final GpuFunction.Limits limits;
    private final long deviceLocalBytes;
    private double mostItems;
    private boolean unfamiliar;
    private boolean advised;

    FunctionPool(
            Signature signature, Supplier<GpuFunction> maker, OpenDevice device, Requirements requirements, Log log) {
        this.signature = signature;
        this.maker = maker;
        this.device = device;
        this.requirements = requirements;
        this.log = log;
        pacer = device.pacer();
        oldestFirst.add(new Loan(this, maker.get()));
        limits = oldestFirst.getFirst().function.limits();
        deviceLocalBytes = device.context().limits().localBytes();
        checkLocalMemory(0);
    }

    Signature signature() {
        return signature;
    }

    /** The limits with no argument set. */
    GpuFunction.Limits limits() {
        return limits;
    }

    void checkLocalMemory(long argumentBytes) {
        requirements.checkLocalMemory(
                device, signature.kernel(), limits.localBytes() + argumentBytes, deviceLocalBytes);
    }

    Loan lendTo(Object holder) {
        boolean reuse = oldestFirst.size() >= MAX_INSTANCES
                || (!oldestFirst.isEmpty() && oldestFirst.getFirst().holder == null);
        Loan loan = reuse ? oldestFirst.remove() : new Loan(this, maker.get());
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

    void resize(Loan loan, LaunchSize asked) {
        LaunchSize size = asked.settle(signature, limits.groupSize());
        loan.function.setSize(size.global(), size.group(), size.offset());
        if (!advised && !loan.function.advice().isEmpty()) {
            advised = true;
            log.warning("the kernel " + signature.kernel() + " is slow: " + loan.function.advice());
        }
        double items = LaunchSize.items(size.global());
        loan.groupItems = size.group() == null ? 0 : (long) LaunchSize.items(size.group());
        loan.kind = 31 * hashCode() + Math.getExponent(items);
        if (items >= 2 * mostItems) {
            mostItems = items;
            unfamiliar = true;
            pacer.unfamiliar();
        }
    }

    void launch(Loan loan) {
        try {
            loan.function.launch();
        } catch (GpuException e) {
            if (e.kind() == GpuException.Kind.PROGRAM) {
                requirements.explainGroup(device, signature.kernel(), loan.groupItems, limits.groupSize());
            }
            throw e;
        }
        if (unfamiliar) {
            // Some drivers compile at a kernel's first launch.
            unfamiliar = false;
            pacer.driverMayHaveLoaded();
        }
        pacer.launched(loan.kind);
    }
}
