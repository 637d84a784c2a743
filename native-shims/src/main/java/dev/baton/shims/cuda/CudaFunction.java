package dev.baton.shims.cuda;

import com.sun.jna.Native;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuFunction;
import dev.baton.shims.gpu.GpuMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUfunction_attribute;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** A CUDA kernel. Its arguments are laid out once in native memory, so a launch converts nothing. */
final class CudaFunction implements GpuFunction {
    private static final int USUAL_BLOCK = 256;
    private static final int WARP = 32;
    private static final int MAX_BLOCK_Z = 64;
    private static final long[] MAX_GRID = {Integer.MAX_VALUE, 65_535, 65_535};
    private static final int LOCAL_ALIGNMENT = 32;

    private final CudaContext owner;
    private final CUfunction function;

    /** A pointer to each argument, then eight bytes for each. */
    private final ByteBuffer arguments;

    private final Pointer toArguments;
    private final int[] localBytes;
    private final int[] grid = new int[3];
    private final int[] block = new int[3];
    private final int maxBlock;
    private int sharedBytes;

    CudaFunction(CudaContext owner, CUfunction function, int count) {
        this.owner = owner;
        this.function = function;
        localBytes = new int[count];
        arguments = ByteBuffer.allocateDirect(16 * count + 8).order(ByteOrder.nativeOrder());
        long address = com.sun.jna.Pointer.nativeValue(Native.getDirectBufferPointer(arguments));
        for (int i = 0; i < count; i++) {
            arguments.putLong(8 * i, address + 8L * (count + i));
        }
        toArguments = Pointer.to(arguments);
        int[] most = new int[1];
        CudaErrors.check(
                JCudaDriver.cuFuncGetAttribute(
                        most, CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function),
                "cuFuncGetAttribute");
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

    @Override
    public void setLocal(int index, int bytes) {
        localBytes[index] = (bytes + LOCAL_ALIGNMENT - 1) / LOCAL_ALIGNMENT * LOCAL_ALIGNMENT;
        sharedBytes = 0;
        for (int i = 0; i < localBytes.length; i++) {
            if (localBytes[i] > 0) {
                setScalar(i, Ptx.LOCAL_BYTES, sharedBytes);
                sharedBytes += localBytes[i];
            }
        }
    }

    /** Blocks divide the size exactly, so a kernel needs no test for work items beyond its data. */
    @Override
    public void setSize(long[] global, long @Nullable [] local) {
        long[] items = padded(global);
        long[] threads = local != null ? padded(local) : chooseBlock(items);
        for (int axis = 0; axis < 3; axis++) {
            if (items[axis] / threads[axis] > MAX_GRID[axis] || threads[axis] > Integer.MAX_VALUE) {
                throw new GpuException(
                        GpuException.Kind.PROGRAM,
                        items[axis] + " work items in groups of " + threads[axis]
                                + " are more than CUDA allows on axis " + axis);
            }
            block[axis] = (int) threads[axis];
            grid[axis] = (int) (items[axis] / threads[axis]);
        }
    }

    private static long[] padded(long[] sizes) {
        long[] all = {1, 1, 1};
        System.arraycopy(sizes, 0, all, 0, sizes.length);
        return all;
    }

    /** Each axis first gets the least that keeps its grid within the limit. The rest goes to the earliest axes. */
    private long[] chooseBlock(long[] items) {
        long[] most = {maxBlock, maxBlock, MAX_BLOCK_Z};
        long[] threads = {1, 1, 1};
        for (int axis = 0; axis < 3; axis++) {
            for (long size = most[axis]; size >= 1 && items[axis] / size <= MAX_GRID[axis]; size--) {
                threads[axis] = items[axis] % size == 0 ? size : threads[axis];
            }
        }
        for (int axis = 0; axis < 3; axis++) {
            long room = Math.min(most[axis], maxBlock / (threads[(axis + 1) % 3] * threads[(axis + 2) % 3]));
            threads[axis] = Math.max(threads[axis], divisor(items[axis], (int) Math.max(1, room)));
        }
        return threads;
    }

    /** The largest divisor up to a limit, and a whole number of warps if possible. */
    private static int divisor(long items, int limit) {
        int stride = items % WARP == 0 && limit >= WARP ? WARP : 1;
        int size = limit / stride * stride;
        while (items % size != 0) {
            size -= stride;
        }
        return size;
    }

    @Override
    public void launch() {
        owner.enter();
        CudaErrors.check(
                JCudaDriver.cuLaunchKernel(
                        function,
                        grid[0],
                        grid[1],
                        grid[2],
                        block[0],
                        block[1],
                        block[2],
                        sharedBytes,
                        owner.stream,
                        toArguments,
                        null),
                "cuLaunchKernel");
    }

    @Override
    public List<Object> handles() {
        return List.of(function);
    }
}
