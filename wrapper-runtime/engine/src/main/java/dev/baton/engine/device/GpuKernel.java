package dev.baton.engine.device;

import dev.baton.BatonException;
import dev.baton.ElementType;
import dev.baton.Kernel;
import dev.baton.Struct;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuFunction;
import dev.baton.shims.gpu.GpuMemory;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A kernel. Arguments reach the driver at the first launch after they change, so a steady launch is one call. Its
 * monitor guards its settings, and is never held while waiting for the gate.
 */
final class GpuKernel implements Kernel {
    // The places of the settings. The arguments follow.
    private static final int SIZE = 0;
    private static final int ROUND_UP = 1;
    private static final int GROUP = 2;
    private static final int OFFSET = 3;
    private static final int ARGUMENTS = 4;

    private final DriverGate gate;
    private final GpuProgram program;
    private final int count;
    private final SharedSettings settings;

    /** What the driver has for each argument: the value, or an array's memory. Null if it must be set again. */
    private final @Nullable Object[] bound;

    private boolean resized;
    private Signature signature;
    private FunctionPool.@Nullable Loan loan;

    GpuKernel(DriverGate gate, GpuProgram program, Signature signature) {
        this.gate = gate;
        this.program = program;
        this.signature = signature;
        count = signature.parameters().size();
        settings = new SharedSettings(ARGUMENTS + count);
        bound = new Object[count];
    }

    @Override
    public Kernel over(long... items) {
        return size(items, false);
    }

    @Override
    public Kernel cover(long... items) {
        return size(items, true);
    }

    private synchronized Kernel size(long[] items, boolean roundUp) {
        resized |= settings.set(SIZE, signature.checkSize(items));
        resized |= settings.set(ROUND_UP, roundUp);
        return this;
    }

    @Override
    public synchronized Kernel groups(long... items) {
        resized |= settings.set(GROUP, signature.checkSize(items));
        return this;
    }

    @Override
    public synchronized Kernel from(long... offset) {
        resized |= settings.set(OFFSET, offset.clone());
        return this;
    }

    @Override
    public synchronized Kernel with(Object... given) {
        signature.checkCount(given.length);
        for (int i = 0; i < given.length; i++) {
            put(i, given[i]);
        }
        return this;
    }

    @Override
    public synchronized Kernel set(int index, Object argument) {
        if (index < 0 || index >= count) {
            throw new IndexOutOfBoundsException("the kernel " + signature + " has no argument with the index " + index);
        }
        put(index, argument);
        return this;
    }

    @SuppressWarnings("ReferenceEquality")
    private void put(int index, Object argument) {
        Object old = settings.get(ARGUMENTS + index);
        if (old == null
                || (old != argument
                        && !(argument != null
                                && old.getClass() == argument.getClass()
                                && argument instanceof Number))) {
            signature.check(index, argument);
        }
        if (settings.set(ARGUMENTS + index, argument)) {
            bound[index] = null;
        }
    }

    @Override
    public void launch() {
        launch(false);
    }

    @Override
    public Duration time() {
        return Duration.ofNanos(launch(true));
    }

    /** Returns the launch's time if it is to be timed. */
    private long launch(boolean timed) {
        while (true) {
            ArrayStorage unready;
            gate.enter();
            try {
                synchronized (this) {
                    unready = firstUnready();
                    if (unready == null) {
                        return queue(borrow(), timed);
                    }
                }
            } catch (GpuException e) {
                throw gate.judge(new GpuException(e.kind(), "the kernel " + signature + ": " + e.getMessage()));
            } finally {
                gate.exit();
            }
            // An initializer is the app's code, and so runs outside the gate.
            unready.prepare();
        }
    }

    private @Nullable ArrayStorage firstUnready() {
        for (int i = 0; i < count; i++) {
            if (settings.get(ARGUMENTS + i) instanceof GpuArray<?> array && !array.storage.ready()) {
                return array.storage;
            }
        }
        return null;
    }

    @SuppressWarnings("ReferenceEquality")
    private FunctionPool.Loan borrow() {
        if (loan == null || loan.holder != this) {
            FunctionPool pool = program.pool(signature.kernel());
            if (pool.signature() != signature) {
                // The job has moved to the other API, whose source may declare other parameters.
                pool.signature().checkCount(count);
                for (int i = 0; i < count; i++) {
                    Object argument = settings.get(ARGUMENTS + i);
                    if (argument != null) {
                        pool.signature().check(i, argument);
                    }
                }
                signature = pool.signature();
            }
            loan = pool.lendTo(this);
            Arrays.fill(bound, null);
            resized = true;
        }
        return loan;
    }

    @SuppressWarnings("ReferenceEquality")
    private long queue(FunctionPool.Loan instance, boolean timed) {
        if (!settings.confirm()) {
            throw new IllegalStateException("another thread has changed the kernel " + signature.kernel()
                    + " since this one set it up: give each thread a kernel of its own");
        }
        for (int i = 0; i < count; i++) {
            Object argument = settings.get(ARGUMENTS + i);
            if (argument == null) {
                throw signature.wrong(i, "has not been set");
            } else if (argument instanceof GpuArray<?> array) {
                // A swap changes an array's memory.
                GpuMemory memory = array.storage.allocated();
                if (bound[i] != memory) {
                    bind(instance.function, i, array, memory);
                    bound[i] = memory;
                }
            } else if (bound[i] == null) {
                bind(instance, i, argument);
                bound[i] = argument;
            }
        }
        if (resized) {
            instance.pool.resize(instance, size());
            resized = false;
        }
        if (timed) {
            return instance.pool.pacer.time(() -> instance.pool.launch(instance));
        }
        instance.pool.launch(instance);
        return 0;
    }

    private LaunchSize size() {
        if (!(settings.get(SIZE) instanceof long[] global)) {
            throw new BatonException(
                    "the kernel " + signature.kernel() + " has no size: call over(...) before launch()");
        }
        return new LaunchSize(
                global,
                settings.get(ROUND_UP) instanceof Boolean roundUp && roundUp,
                (long[]) settings.get(GROUP),
                (long[]) settings.get(OFFSET));
    }

    private static void bind(GpuFunction function, int index, GpuArray<?> array, GpuMemory memory) {
        if (array.isSlice()) {
            function.setSlice(index, memory, array.offset, array.bytes());
        } else {
            function.setMemory(index, memory);
        }
    }

    private void bind(FunctionPool.Loan instance, int index, Object argument) {
        GpuFunction function = instance.function;
        if (argument instanceof Long number) {
            // The usual argument to change at every step.
            function.setScalar(index, Long.BYTES, number);
        } else if (argument instanceof Number number) {
            ElementType<?> type = ElementType.ofNumber(number).orElseThrow();
            function.setScalar(index, type.bytes(), type.bits(number));
        } else if (argument instanceof Local memory) {
            instance.pool.checkLocalMemory(localBytes());
            function.setLocal(index, memory.count() * memory.type().bytes());
        } else if (argument instanceof Struct struct) {
            function.setBytes(index, struct.bytes());
        } else {
            function.setMemory(index, null);
        }
    }

    private long localBytes() {
        long bytes = 0;
        for (int i = 0; i < count; i++) {
            bytes += settings.get(ARGUMENTS + i) instanceof Local memory
                    ? (long) memory.count() * memory.type().bytes()
                    : 0;
        }
        return bytes;
    }

    @Override
    public Limits limits() {
        return gate.quickly(() -> {
            synchronized (this) {
                GpuFunction.Limits limits = program.pool(signature.kernel()).limits();
                return new Limits(limits.groupSize(), limits.groupMultiple(), limits.localBytes());
            }
        });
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
