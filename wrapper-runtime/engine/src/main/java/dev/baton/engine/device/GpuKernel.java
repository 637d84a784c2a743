package dev.baton.engine.device;

import dev.baton.BatonException;
import dev.baton.Kernel;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuFunction;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A kernel. Arguments reach the driver at the first launch after they change, so a steady launch is one call. */
final class GpuKernel implements Kernel {
    private final JobDevice device;
    private final Pacer pacer;
    private final Signature signature;
    private final GpuFunction function;
    private final @Nullable Object[] arguments;
    private final boolean[] changed;
    private long @Nullable [] global;
    private long @Nullable [] local;
    private long mostItems;
    private boolean resized = true;
    private boolean dirty = true;

    GpuKernel(JobDevice device, Pacer pacer, Signature signature, GpuFunction function) {
        this.device = device;
        this.pacer = pacer;
        this.signature = signature;
        this.function = function;
        arguments = new Object[signature.parameters().size()];
        changed = new boolean[arguments.length];
        Arrays.fill(changed, true);
    }

    @Override
    public Kernel over(long... items) {
        resized |= !Arrays.equals(global, items);
        global = size(items);
        return this;
    }

    @Override
    public Kernel groups(long... items) {
        resized |= !Arrays.equals(local, items);
        local = size(items);
        return this;
    }

    private long[] size(long[] items) {
        boolean valid = items.length >= 1 && items.length <= 3;
        for (long count : items) {
            valid &= count > 0;
        }
        if (!valid) {
            throw new BatonException("the kernel " + signature.kernel() + " needs one to three positive sizes, not "
                    + Arrays.toString(items));
        }
        return items.clone();
    }

    @Override
    public Kernel with(Object... given) {
        signature.checkCount(given.length);
        for (int i = 0; i < given.length; i++) {
            set(i, given[i]);
        }
        return this;
    }

    @Override
    public Kernel set(int index, Object argument) {
        Object old = arguments[index];
        if (!argument.equals(old)) {
            boolean sameType = old != null
                    && old.getClass() == argument.getClass()
                    && (argument instanceof Number
                            || (old instanceof GpuArray<?> was
                                    && argument instanceof GpuArray<?> is
                                    && was.type() == is.type()));
            if (!sameType) {
                signature.check(index, argument);
            }
            arguments[index] = argument;
            changed[index] = true;
            dirty = true;
        }
        return this;
    }

    @Override
    public void launch() {
        for (Object argument : arguments) {
            if (argument instanceof GpuArray<?> array) {
                // This may run the app's initializer, which is no business of the watchdog's.
                array.memory();
            }
        }
        device.enter();
        try {
            if (dirty) {
                bind();
            }
            if (resized) {
                resize();
            }
            function.launch();
            pacer.launched();
        } catch (GpuException e) {
            throw device.fault(new GpuException(e.kind(), "the kernel " + signature + ": " + e.getMessage()));
        } finally {
            device.exit();
        }
    }

    private void bind() {
        for (int i = 0; i < arguments.length; i++) {
            if (changed[i]) {
                bind(i, arguments[i]);
                changed[i] = false;
            }
        }
        dirty = false;
    }

    private void bind(int index, @Nullable Object argument) {
        if (argument instanceof GpuArray<?> array) {
            function.setMemory(index, array.memory());
        } else if (argument instanceof Local memory) {
            function.setLocal(
                    index, Math.multiplyExact(memory.count(), memory.type().bytes()));
        } else if (argument instanceof Float number) {
            function.setScalar(index, Float.BYTES, Float.floatToRawIntBits(number));
        } else if (argument instanceof Double number) {
            function.setScalar(index, Double.BYTES, Double.doubleToRawLongBits(number));
        } else if (argument instanceof Number number) {
            function.setScalar(
                    index, Objects.requireNonNull(Signature.scalarType(number)).bytes(), number.longValue());
        } else {
            throw new BatonException("argument " + (index + 1) + " of the kernel " + signature + " has not been set");
        }
    }

    private void resize() {
        if (global == null) {
            throw new BatonException(
                    "the kernel " + signature.kernel() + " has no size: call over(...) before launch()");
        }
        boolean divides = local == null || local.length == global.length;
        long items = 1;
        for (int i = 0; divides && i < global.length; i++) {
            divides = local == null || global[i] % local[i] == 0;
            items *= global[i];
        }
        if (!divides) {
            throw new BatonException("the kernel " + signature.kernel() + " has groups of " + Arrays.toString(local)
                    + ", which do not divide its size of " + Arrays.toString(global));
        }
        function.setSize(global, local);
        if (items / 2 >= mostItems) {
            mostItems = items;
            pacer.unfamiliar();
        }
        resized = false;
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return device.call(() -> function.unwrap(type));
    }
}
