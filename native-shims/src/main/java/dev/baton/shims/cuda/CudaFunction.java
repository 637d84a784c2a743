package dev.baton.shims.cuda;

import com.sun.jna.Native;
import dev.baton.shims.gpu.GpuFunction;
import dev.baton.shims.gpu.GpuMemory;
import dev.baton.shims.gpu.KernelInfo;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUfunction_attribute;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** A CUDA kernel. Its arguments are laid out once in native memory, so a launch converts nothing. */
final class CudaFunction implements GpuFunction {
    private static final int USUAL_BLOCK = 256;

    /** The alignment of OpenCL's widest type. */
    private static final int LOCAL_ALIGNMENT = 128;

    private final CudaContext owner;
    private final CUfunction function;

    /** A pointer to each argument, then eight bytes for each. */
    private final ByteBuffer arguments;

    private final Pointer toArguments;
    private final int[] localBytes;
    private final boolean guarded;
    private final int maxBlock;
    private Grid grid = new Grid(1, 1, 1, 1, 1, 1);
    private boolean wasteful;
    private int sharedBytes;

    CudaFunction(CudaContext owner, CUfunction function, KernelInfo kernel) {
        this.owner = owner;
        this.function = function;
        guarded = kernel.guarded();
        int count = kernel.parameters().size() + (guarded ? 1 : 0);
        localBytes = new int[count];
        arguments = ByteBuffer.allocateDirect(16 * count + 8).order(ByteOrder.nativeOrder());
        long address = com.sun.jna.Pointer.nativeValue(Native.getDirectBufferPointer(arguments));
        for (int i = 0; i < count; i++) {
            arguments.putLong(8 * i, address + 8L * (count + i));
        }
        toArguments = Pointer.to(arguments);
        int[] most = new int[1];
        CudaErrors.check(
                "cuFuncGetAttribute",
                () -> JCudaDriver.cuFuncGetAttribute(
                        most, CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
        maxBlock = Math.min(USUAL_BLOCK, most[0]);
    }

    @Override
    public void setMemory(int index, GpuMemory memory) {
        setScalar(index, Long.BYTES, ((CudaContext.Memory) memory).address.value());
    }

    @Override
    public void setScalar(int index, int bytes, long bits) {
        arguments.putLong(8 * (localBytes.length + index), bits);
    }

    /** The local arguments share the block's dynamic shared memory, and each is passed as its offset in that. */
    @Override
    public void setLocal(int index, int bytes) {
        localBytes[index] = bytes;
        long end = 0;
        for (int i = 0; i < localBytes.length; i++) {
            if (localBytes[i] > 0) {
                long offset = (end + LOCAL_ALIGNMENT - 1) / LOCAL_ALIGNMENT * LOCAL_ALIGNMENT;
                setScalar(i, Integer.BYTES, offset);
                end = offset + localBytes[i];
            }
        }
        sharedBytes = (int) Math.min(Integer.MAX_VALUE, end);
    }

    @Override
    public void setSize(long[] global, long @Nullable [] local) {
        grid = local == null ? Grid.choose(global, maxBlock, guarded) : Grid.of(global, local);
        wasteful = local == null && grid.wasteful();
        if (guarded) {
            setScalar(localBytes.length - 1, Long.BYTES, global[0]);
        }
    }

    @Override
    public String advice() {
        return wasteful
                ? "its size divides only into blocks of " + grid.threads() + ", which leaves most of the card idle:"
                        + " round the size up to a multiple of 256, and have the kernel skip the surplus"
                : "";
    }

    @Override
    public void launch() {
        owner.enter();
        int code;
        try {
            code = JCudaDriver.cuLaunchKernel(
                    function,
                    grid.blocksX(),
                    grid.blocksY(),
                    grid.blocksZ(),
                    grid.threadsX(),
                    grid.threadsY(),
                    grid.threadsZ(),
                    sharedBytes,
                    owner.stream,
                    toArguments,
                    null);
        } catch (CudaException e) {
            code = CudaErrors.codeOf(e).orElseThrow(() -> e);
        }
        CudaErrors.check(code, "cuLaunchKernel");
    }

    @Override
    public List<Object> handles() {
        return List.of(function);
    }
}
