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
import org.jocl.CLException;
import org.jocl.Sizeof;
import org.jocl.cl_kernel;
import org.jspecify.annotations.Nullable;

/** An OpenCL kernel. Its calls are made at every step, so each goes through whichever binding is quicker for it. */
final class ClFunction implements GpuFunction {
    private final ClContext owner;
    private final cl_kernel kernel;
    private final ByteBuffer scalar = ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.nativeOrder());
    private final long scalarAddress = NativeBlock.addressOf(scalar);

    /** The slices by argument. Arguments with the same part share one, so that each sees what the other writes. */
    private final Map<Integer, ClSlice> slices = new HashMap<>();

    private long[] global = {1};
    private long @Nullable [] local;
    private long @Nullable [] offset;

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
    public void setSlice(int index, GpuMemory buffer, long start, long bytes) {
        ClSlice slice = slices.values().stream()
                .filter(other -> other.is((ClMemory) buffer, start, bytes))
                .findAny()
                .orElseGet(() -> new ClSlice(owner, (ClMemory) buffer, start, bytes));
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
        scalar.putLong(0, bits);
        set(index, bytes, scalarAddress);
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
    public void setSize(long[] newGlobal, long @Nullable [] newLocal, long @Nullable [] newOffset) {
        global = newGlobal;
        local = newLocal;
        offset = newOffset;
    }

    @Override
    public void launch() {
        Set<ClSlice> used = slices.isEmpty() ? null : new HashSet<>(slices.values());
        if (used != null) {
            used.forEach(ClSlice::beforeLaunch);
        }
        int code;
        try {
            code = CL.clEnqueueNDRangeKernel(owner.queue, kernel, global.length, offset, global, local, 0, null, null);
        } catch (CLException e) {
            code = e.getStatus();
        }
        owner.check(code, "clEnqueueNDRangeKernel");
        if (used != null) {
            used.forEach(ClSlice::afterLaunch);
        }
    }

    @Override
    public List<Object> handles() {
        return List.of(kernel);
    }
}
