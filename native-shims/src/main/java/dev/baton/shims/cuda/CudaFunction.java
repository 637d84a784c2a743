package dev.baton.shims.cuda;

import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuFunction;
import dev.baton.shims.gpu.GpuMemory;
import dev.baton.shims.gpu.KernelInfo;
import dev.baton.shims.os.NativeBlock;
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

    /** The room for a number. It also holds OpenCL's {@code float3}, of which CUDA's takes the first 12 bytes. */
    private static final int SLOT = 32;

    private final CudaContext owner;
    private final CUfunction function;

    /** A pointer to each argument, then the arguments. */
    private final ByteBuffer arguments;

    private final int[] places;
    private final Pointer toArguments;
    private final int[] localBytes;
    private final boolean guarded;
    private final boolean takesOffset;
    private final int maxBlock;
    private Grid grid = new Grid(1, 1, 1, 1, 1, 1);
    private boolean wasteful;
    private int sharedBytes;

    CudaFunction(CudaContext owner, CUfunction function, KernelInfo kernel) {
        this.owner = owner;
        this.function = function;
        guarded = kernel.hidden().contains(KernelInfo.Hidden.GUARDED);
        takesOffset = kernel.hidden().contains(KernelInfo.Hidden.OFFSET);
        localBytes = new int[kernel.parameters().size()];
        places = new int[localBytes.length + (guarded ? 1 : 0) + (takesOffset ? 3 : 0)];
        int end = Long.BYTES * places.length;
        for (int i = 0; i < places.length; i++) {
            places[i] = end;
            end += SLOT
                    * (1 + (i < localBytes.length ? kernel.parameters().get(i).bytes() / SLOT : 0));
        }
        arguments = ByteBuffer.allocateDirect(end + Long.BYTES).order(ByteOrder.nativeOrder());
        long address = NativeBlock.addressOf(arguments);
        for (int i = 0; i < places.length; i++) {
            arguments.putLong(Long.BYTES * i, address + places[i]);
        }
        toArguments = Pointer.to(arguments);
        maxBlock = attribute(function, CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    }

    private static int attribute(CUfunction function, int name) {
        int[] value = new int[1];
        CudaErrors.check("cuFuncGetAttribute", () -> JCudaDriver.cuFuncGetAttribute(value, name, function));
        return value[0];
    }

    @Override
    public Limits limits() {
        owner.enter();
        long fixed = attribute(function, CUfunction_attribute.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
        return new Limits(maxBlock, Grid.WARP, fixed + sharedBytes);
    }

    @Override
    public void setMemory(int index, @Nullable GpuMemory memory) {
        setScalar(index, Long.BYTES, memory == null ? 0 : ((CudaMemory) memory).address.value());
    }

    @Override
    public void setSlice(int index, GpuMemory memory, long offset, long bytes) {
        setScalar(index, Long.BYTES, ((CudaMemory) memory).address.value() + offset);
    }

    @Override
    public void setScalar(int index, int bytes, long bits) {
        arguments.putLong(places[index], bits);
    }

    @Override
    public void setBytes(int index, byte[] value) {
        arguments.put(places[index], value);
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
    public void setSize(long[] global, long @Nullable [] local, long @Nullable [] offset) {
        grid = local == null ? Grid.choose(global, Math.min(USUAL_BLOCK, maxBlock), guarded) : Grid.of(global, local);
        wasteful = local == null && grid.wasteful();
        if (guarded) {
            setScalar(localBytes.length, Long.BYTES, global[0]);
        }
        for (int axis = 0; axis < 3; axis++) {
            long first = offset != null && axis < offset.length ? offset[axis] : 0;
            if (takesOffset) {
                setScalar(places.length - 3 + axis, Long.BYTES, first);
            } else if (first != 0) {
                throw new GpuException(
                        GpuException.Kind.PROGRAM,
                        "on CUDA, only OpenCL C that this release has made into PTX takes a global offset:"
                                + " pass CUDA C the offset as an argument");
            }
        }
    }

    @Override
    public String advice() {
        return wasteful
                ? "its size divides only into blocks of " + grid.threads() + ", which leaves most of the card idle:"
                        + " round the size up with cover(), and have the kernel skip the surplus"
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
