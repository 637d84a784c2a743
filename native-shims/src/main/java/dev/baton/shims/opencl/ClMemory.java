package dev.baton.shims.opencl;

import dev.baton.shims.gpu.GpuMemory;
import dev.baton.shims.os.NativeBlock;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_mem;

/** An OpenCL buffer. */
final class ClMemory implements GpuMemory {
    final cl_mem handle;
    private final ClContext owner;
    private final long size;
    private final ClContext.Release release;

    /** What must be closed with it, because a sub-buffer keeps its parent's memory. */
    final Set<ClSlice> slices = new HashSet<>();

    ClMemory(ClContext owner, cl_mem handle, long size) {
        this.owner = owner;
        this.handle = handle;
        this.size = size;
        release = () -> CL.clReleaseMemObject(handle);
        owner.releaseOnClose(release);
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public void read(long offset, long bytes, Buffer into, long skip) {
        read(owner.queue, offset, bytes, Pointer.toBuffer(into).withByteOffset(skip));
    }

    @Override
    public void readFinished(long offset, ByteBuffer into) {
        read(owner.sideQueue(), offset, into.remaining(), Pointer.toBuffer(into));
    }

    private void read(cl_command_queue queue, long offset, long bytes, Pointer into) {
        owner.check(
                "clEnqueueReadBuffer",
                () -> CL.clEnqueueReadBuffer(queue, handle, true, offset, bytes, into, 0, null, null));
    }

    @Override
    public void write(long offset, long bytes, Buffer from, long skip) {
        Pointer start = Pointer.toBuffer(from).withByteOffset(skip);
        owner.check(
                "clEnqueueWriteBuffer",
                () -> CL.clEnqueueWriteBuffer(owner.queue, handle, true, offset, bytes, start, 0, null, null));
    }

    @Override
    public void queueWrite(long offset, ByteBuffer from) {
        long queue = owner.queue.getNativePointer();
        long start = NativeBlock.addressOf(from);
        owner.check(
                ClCalls.clEnqueueWriteBuffer(
                        queue, handle.getNativePointer(), 0, offset, from.remaining(), start, 0, 0, 0),
                "clEnqueueWriteBuffer");
    }

    @Override
    public void fill(long offset, long bytes, int elementBytes, long bits) {
        long word = GpuMemory.repeat(elementBytes, bits);
        Pointer pattern = Pointer.to(new long[] {word, word});
        // Some drivers fill one pattern at a time, so use the longest that divides the range.
        long length = Long.lowestOneBit(offset | bytes | 16);
        owner.check(
                "clEnqueueFillBuffer",
                () -> CL.clEnqueueFillBuffer(owner.queue, handle, pattern, length, offset, bytes, 0, null, null));
    }

    @Override
    public void copy(long offset, long bytes, GpuMemory from, long fromOffset) {
        cl_mem source = ((ClMemory) from).handle;
        owner.check(
                "clEnqueueCopyBuffer",
                () -> CL.clEnqueueCopyBuffer(owner.queue, source, handle, fromOffset, offset, bytes, 0, null, null));
    }

    @Override
    public List<Object> handles() {
        return List.of(handle);
    }

    @Override
    public void close() {
        List.copyOf(slices).forEach(ClSlice::close);
        owner.releaseNow(release, "clReleaseMemObject");
    }
}
