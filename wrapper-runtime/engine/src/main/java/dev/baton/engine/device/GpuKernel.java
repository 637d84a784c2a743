package dev.baton.engine.device;

import dev.baton.BatonException;
import dev.baton.Kernel;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuFunction;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A kernel. Arguments reach the driver at the first launch after they change, so a steady launch is one call. Its
 * monitor guards its settings, and is never held while waiting for the gate.
 */
final class GpuKernel implements Kernel {
    private final DriverGate gate;
    private final GpuProgram program;
    private final int count;

    /** The arguments, then the size and the group's size. */
    private final SharedSettings settings;

    private final boolean[] changed;
    private Signature signature;
    private FunctionPool.@Nullable Loan loan;

    GpuKernel(DriverGate gate, GpuProgram program, Signature signature) {
        this.gate = gate;
        this.program = program;
        this.signature = signature;
        count = signature.parameters().size();
        settings = new SharedSettings(count + 2);
        changed = new boolean[count + 2];
    }

    @Override
    public synchronized Kernel over(long... items) {
        return put(count, signature.checkSize(items));
    }

    @Override
    public synchronized Kernel groups(long... items) {
        return put(count + 1, signature.checkSize(items));
    }

    @Override
    public synchronized Kernel with(Object... given) {
        signature.checkCount(given.length);
        for (int i = 0; i < given.length; i++) {
            set(i, given[i]);
        }
        return this;
    }

    @Override
    public synchronized Kernel set(int index, Object argument) {
        Object old = settings.get(Objects.checkIndex(index, count));
        boolean sameType = old != null
                && old.getClass() == argument.getClass()
                && (argument instanceof Number
                        || (old instanceof GpuArray<?> was
                                && argument instanceof GpuArray<?> is
                                && was.type() == is.type()));
        if (!sameType) {
            signature.check(index, argument);
        }
        return put(index, argument);
    }

    private Kernel put(int place, Object value) {
        changed[place] |= settings.set(place, value);
        return this;
    }

    @Override
    public void launch() {
        for (GpuArray<?> unready = tryLaunch(); unready != null; unready = tryLaunch()) {
            unready.prepare();
        }
    }

    /** Launches, or else returns an array that must first be initialized, which happens outside the gate. */
    private @Nullable GpuArray<?> tryLaunch() {
        gate.enter();
        try {
            synchronized (this) {
                for (int i = 0; i < count; i++) {
                    if (settings.get(i) instanceof GpuArray<?> array && !array.ready()) {
                        return array;
                    }
                }
                if (!settings.confirm()) {
                    throw new IllegalStateException("another thread has changed the kernel " + signature.kernel()
                            + " since this one set it up: give each thread a kernel of its own");
                }
                queue(borrow());
                return null;
            }
        } catch (GpuException e) {
            throw gate.judge(new GpuException(e.kind(), "the kernel " + signature + ": " + e.getMessage()));
        } finally {
            gate.exit();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private FunctionPool.Loan borrow() {
        if (loan == null || loan.holder != this) {
            FunctionPool pool = program.pool(signature.kernel());
            if (pool.signature() != signature) {
                // The job has moved to the other API, whose source may declare other parameters.
                pool.signature().checkCount(count);
                for (int i = 0; i < count; i++) {
                    pool.signature().check(i, argument(i));
                }
                signature = pool.signature();
            }
            loan = pool.lendTo(this);
            Arrays.fill(changed, true);
        }
        return loan;
    }

    private void queue(FunctionPool.Loan instance) {
        for (int i = 0; i < count; i++) {
            if (changed[i]) {
                bind(instance.function, i, argument(i));
                changed[i] = false;
            }
        }
        boolean unfamiliar = false;
        if (changed[count] || changed[count + 1]) {
            if (!(settings.get(count) instanceof long[] global)) {
                throw new BatonException(
                        "the kernel " + signature.kernel() + " has no size: call over(...) before launch()");
            }
            unfamiliar = instance.pool.resize(instance.function, global, (long[]) settings.get(count + 1));
            changed[count] = false;
            changed[count + 1] = false;
        }
        instance.function.launch();
        if (unfamiliar) {
            // Some drivers compile at a kernel's first launch.
            gate.restoreSignals();
        }
        instance.pool.pacer.launched();
    }

    private Object argument(int index) {
        Object argument = settings.get(index);
        if (argument == null) {
            throw new BatonException("argument " + (index + 1) + " of the kernel " + signature + " has not been set");
        }
        return argument;
    }

    private static void bind(GpuFunction function, int index, Object argument) {
        if (argument instanceof GpuArray<?> array) {
            function.setMemory(index, array.allocated());
        } else if (argument instanceof Local memory) {
            function.setLocal(
                    index, Math.multiplyExact(memory.count(), memory.type().bytes()));
        } else if (argument instanceof Float number) {
            function.setScalar(index, Float.BYTES, Float.floatToRawIntBits(number));
        } else if (argument instanceof Double number) {
            function.setScalar(index, Double.BYTES, Double.doubleToRawLongBits(number));
        } else {
            function.setScalar(
                    index,
                    Objects.requireNonNull(Signature.scalarType(argument)).bytes(),
                    ((Number) argument).longValue());
        }
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return gate.call(() -> {
            synchronized (this) {
                FunctionPool.Loan instance = borrow();
                T handle = program.unwrap(instance.function, type);
                instance.pool.giveAway(instance);
                return handle;
            }
        });
    }

    @Override
    public synchronized List<String> parameterTypes() {
        return signature.parameters().stream()
                .map(parameter -> switch (parameter.kind()) {
                    case SCALAR -> parameter.type();
                    case BUFFER, LOCAL -> parameter.type() + "*";
                    default -> "";
                })
                .toList();
    }
}
