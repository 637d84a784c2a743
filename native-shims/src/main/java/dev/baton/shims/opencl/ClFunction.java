package dev.baton.shims.opencl;

import dev.baton.shims.gpu.GpuFunction;
import dev.baton.shims.gpu.GpuMemory;
import dev.baton.shims.os.NativeBlock;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jocl.CL;
import org.jocl.Sizeof;
import org.jocl.cl_kernel;
import org.jspecify.annotations.Nullable;

/** An OpenCL kernel. Its sizes lie ready in native memory, so a launch converts nothing. */
final class ClFunction implements GpuFunction {
    // Places in the native memory: three sizes of three axes each, and the argument that is being set.
    private static final int GLOBAL = 0;
    private static final int LOCAL = 24;
    private static final int OFFSET = 48;
    private static final int VALUE = 72;

    private final ClContext owner;
    private final cl_kernel kernel;
    private final ByteBuffer memory =
            ByteBuffer.allocateDirect(VALUE + Long.BYTES).order(ByteOrder.nativeOrder());
    private final long address = NativeBlock.addressOf(memory);

    /** The slices by argument. Arguments with the same part share one, so that each sees what the other writes. */
    private final Map<Integer, ClSlice> slices = new HashMap<>();

    private int axes;
    private long localAddress;
    private long offsetAddress;

    ClFunction(ClContext owner, cl_kernel kernel) {
        this.owner = owner;
        this.kernel = kernel;
    }

    @Override
    public Limits limits() {
        return new Limits(
                (int) info(CL.CL_KERNEL_WORK_GROUP_SIZE),
                (int) info(CL.CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
                info(CL.CL_KERNEL_LOCAL_MEM_SIZE));
    }

    private long info(int name) {
        Query query =
                (size, value, sizeOut) -> CL.clGetKernelWorkGroupInfo(kernel, owner.device, name, size, value, sizeOut);
        return query.number();
    }

    @Override
    public void setMemory(int index, @Nullable GpuMemory buffer) {
        setScalar(index, Sizeof.cl_mem, buffer == null ? 0 : ((ClMemory) buffer).handle.getNativePointer());
        if (!slices.isEmpty()) {
            closeIfUnused(slices.remove(index));
        }
    }

    @Override
    public void setSlice(int index, GpuMemory buffer, long offset, long bytes) {
        ClSlice slice = slices.values().stream()
                .filter(other -> other.is((ClMemory) buffer, offset, bytes))
                .findAny()
                .orElseGet(() -> new ClSlice(owner, (ClMemory) buffer, offset, bytes));
        setScalar(index, Sizeof.cl_mem, slice.argument.handle.getNativePointer());
        closeIfUnused(slices.put(index, slice));
    }

    private void closeIfUnused(@Nullable ClSlice old) {
        if (old != null && !slices.containsValue(old)) {
            old.close();
        }
    }

    @Override
    public void setScalar(int index, int bytes, long bits) {
        memory.putLong(VALUE, bits);
        set(index, bytes, address + VALUE);
    }

    @Override
    public void setBytes(int index, byte[] value) {
        try (NativeBlock copy = new NativeBlock(value.length)) {
            copy.buffer().put(value);
            set(index, value.length, copy.address());
        }
    }

    @Override
    public void setLocal(int index, int bytes) {
        set(index, bytes, 0);
    }

    private void set(int index, int size, long value) {
        int code = ClCalls.clSetKernelArg(kernel.getNativePointer(), index, size, value);
        if (code != CL.CL_SUCCESS) {
            throw ClErrors.error(code, "clSetKernelArg for argument " + (index + 1));
        }
    }

    @Override
    public void setSize(long[] global, long @Nullable [] local, long @Nullable [] offset) {
        axes = global.length;
        put(GLOBAL, global);
        localAddress = local == null ? 0 : put(LOCAL, local);
        offsetAddress = offset == null ? 0 : put(OFFSET, offset);
    }

    private long put(int place, long[] sizes) {
        for (int axis = 0; axis < sizes.length; axis++) {
            memory.putLong(place + Long.BYTES * axis, sizes[axis]);
        }
        return address + place;
    }

    @Override
    public void launch() {
        Set<ClSlice> used = slices.isEmpty() ? null : new HashSet<>(slices.values());
        if (used != null) {
            used.forEach(ClSlice::beforeLaunch);
        }
        owner.check(
                ClCalls.clEnqueueNDRangeKernel(
                        owner.queue.getNativePointer(),
                        kernel.getNativePointer(),
                        axes,
                        offsetAddress,
                        address + GLOBAL,
                        localAddress,
                        0,
                        0,
                        0),
                "clEnqueueNDRangeKernel");
        if (used != null) {
            used.forEach(ClSlice::afterLaunch);
        }
    }

    @Override
    public List<Object> handles() {
        return List.of(kernel);
    }
}
