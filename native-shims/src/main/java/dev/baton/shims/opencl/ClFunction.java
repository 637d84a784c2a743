package dev.baton.shims.opencl;

import dev.baton.shims.gpu.GpuFunction;
import dev.baton.shims.gpu.GpuMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_kernel;
import org.jspecify.annotations.Nullable;

/** An OpenCL kernel. Its calls are made at every step, so they catch JOCL's exceptions without a lambda. */
final class ClFunction implements GpuFunction {
    private final ClContext owner;
    private final cl_kernel kernel;
    private final ByteBuffer scalar = ByteBuffer.allocateDirect(8).order(ByteOrder.LITTLE_ENDIAN);
    private final Pointer toScalar = Pointer.to(scalar);
    private long[] global = {1};
    private long @Nullable [] local;

    ClFunction(ClContext owner, cl_kernel kernel) {
        this.owner = owner;
        this.kernel = kernel;
    }

    @Override
    public void setMemory(int index, GpuMemory memory) {
        set(index, Sizeof.cl_mem, Pointer.to(((ClContext.Memory) memory).handle));
    }

    @Override
    public void setScalar(int index, int bytes, long bits) {
        scalar.putLong(0, bits);
        set(index, bytes, toScalar);
    }

    @Override
    public void setLocal(int index, int bytes) {
        set(index, bytes, null);
    }

    private void set(int index, int size, @Nullable Pointer value) {
        int code;
        try {
            code = CL.clSetKernelArg(kernel, index, size, value);
        } catch (CLException e) {
            code = e.getStatus();
        }
        ClErrors.check(code, "clSetKernelArg");
    }

    @Override
    public void setSize(long[] newGlobal, long @Nullable [] newLocal) {
        global = newGlobal;
        local = newLocal;
    }

    @Override
    public void launch() {
        int code;
        try {
            code = CL.clEnqueueNDRangeKernel(owner.queue, kernel, global.length, null, global, local, 0, null, null);
        } catch (CLException e) {
            code = e.getStatus();
        }
        owner.check(code, "clEnqueueNDRangeKernel");
    }

    @Override
    public List<Object> handles() {
        return List.of(kernel);
    }
}
