package dev.baton.shims.cuda;

import dev.baton.shims.gpu.GpuMemory;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** CUDA's device memory. */
final class CudaMemory implements GpuMemory {
    final CudaContext.Address address;
    private final CudaContext owner;
    private final long size;

    CudaMemory(CudaContext owner, CudaContext.Address address, long size) {
        this.owner = owner;
        this.address = address;
        this.size = size;
    }

    /** An address in it, for a call by this thread. */
    private CUdeviceptr at(long offset) {
        owner.enter();
        return address.withByteOffset(offset);
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public void read(long offset, long bytes, Buffer into, long skip) {
        Pointer host = Pointer.toBuffer(into).withByteOffset(skip);
        CudaErrors.check("cuMemcpyDtoH", () -> JCudaDriver.cuMemcpyDtoH(host, at(offset), bytes));
    }

    @Override
    public void write(long offset, long bytes, Buffer from, long skip) {
        Pointer host = Pointer.toBuffer(from).withByteOffset(skip);
        CudaErrors.check("cuMemcpyHtoD", () -> JCudaDriver.cuMemcpyHtoD(at(offset), host, bytes));
    }

    @Override
    public void readFinished(long offset, ByteBuffer into) {
        CUdeviceptr from = at(offset);
        CUstream side = owner.sideStream();
        CudaErrors.check(
                "cuMemcpyDtoHAsync",
                () -> JCudaDriver.cuMemcpyDtoHAsync(Pointer.toBuffer(into), from, into.remaining(), side));
        CudaErrors.check("cuStreamSynchronize", () -> JCudaDriver.cuStreamSynchronize(side));
    }

    @Override
    public void queueWrite(long offset, ByteBuffer from) {
        CudaErrors.check(
                "cuMemcpyHtoDAsync",
                () -> JCudaDriver.cuMemcpyHtoDAsync(
                        at(offset), Pointer.toBuffer(from), from.remaining(), owner.stream));
    }

    @Override
    public void fill(long offset, long bytes, int elementBytes, long bits) {
        long word = GpuMemory.repeat(elementBytes, bits);
        if (word == GpuMemory.repeat(Byte.BYTES, bits)) {
            CudaErrors.check(
                    "cuMemsetD8Async", () -> JCudaDriver.cuMemsetD8Async(at(offset), (byte) word, bytes, owner.stream));
        } else if (elementBytes == Short.BYTES) {
            CudaErrors.check(
                    "cuMemsetD16Async",
                    () -> JCudaDriver.cuMemsetD16Async(at(offset), (short) word, bytes / Short.BYTES, owner.stream));
        } else if (elementBytes == Integer.BYTES) {
            fillInts(offset, bytes, (int) word);
        } else {
            // CUDA has no fill of 64 bits, so one element is set, and then what is set is doubled.
            fillInts(offset, Integer.BYTES, (int) word);
            fillInts(offset + Integer.BYTES, Integer.BYTES, (int) (word >>> Integer.SIZE));
            for (long done = Long.BYTES; done < bytes; done *= 2) {
                copy(offset + done, Math.min(done, bytes - done), this, offset);
            }
        }
    }

    private void fillInts(long offset, long bytes, int value) {
        CudaErrors.check(
                "cuMemsetD32Async",
                () -> JCudaDriver.cuMemsetD32Async(at(offset), value, bytes / Integer.BYTES, owner.stream));
    }

    @Override
    public void copy(long offset, long bytes, GpuMemory from, long fromOffset) {
        CudaErrors.check(
                "cuMemcpyDtoDAsync",
                () -> JCudaDriver.cuMemcpyDtoDAsync(
                        at(offset), ((CudaMemory) from).at(fromOffset), bytes, owner.stream));
    }

    @Override
    public List<Object> handles() {
        return List.of(address);
    }

    @Override
    public void close() {
        CudaErrors.check("cuMemFree", () -> JCudaDriver.cuMemFree(at(0)));
    }
}
