package dev.baton.shims.cuda;

import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.gpu.GpuMemory;
import dev.baton.shims.gpu.GpuModule;
import dev.baton.shims.gpu.Parameter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUctx_flags;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** A CUDA context and its stream. Both block by sleeping, where the default is to spin. */
final class CudaContext implements GpuContext {
    final CUstream stream = new CUstream();
    private final CudaDevice device;
    private final CUcontext context = new CUcontext();
    private @Nullable Thread current;

    /** JCuda shows an address only to its subclasses. */
    static final class Address extends CUdeviceptr {
        long value() {
            return getNativePointer();
        }
    }

    CudaContext(CudaDevice device) {
        this.device = device;
        CudaErrors.check(
                JCudaDriver.cuCtxCreate(context, CUctx_flags.CU_CTX_SCHED_BLOCKING_SYNC, device.handle), "cuCtxCreate");
        // A stream with default flags keeps its order with the plain copies below.
        CudaErrors.check(JCudaDriver.cuStreamCreate(stream, 0), "cuStreamCreate");
    }

    /** A context belongs to a thread, and a job may move from one thread to another. */
    @SuppressWarnings("ReferenceEquality")
    void enter() {
        if (current != Thread.currentThread()) {
            CudaErrors.check(JCudaDriver.cuCtxSetCurrent(context), "cuCtxSetCurrent");
            current = Thread.currentThread();
        }
    }

    @Override
    public GpuModule compile(Language language, String name, String text, String options) {
        enter();
        if (language == Language.PTX) {
            return new CudaModule(this, CudaModule.assemble(name, text), Ptx.kernels(text));
        }
        Nvrtc.Output output = Nvrtc.find(device.driverMajor, device.capability)
                .orElseThrow()
                .compile(language, name, text, options, device.capability, true);
        byte[] cubin = output.cubin().hasRemaining() ? output.cubin().array() : CudaModule.assemble(name, output.ptx());
        return new CudaModule(this, cubin, Ptx.kernels(output.ptx()));
    }

    @Override
    public GpuModule load(byte[] binary, Map<String, List<Parameter>> kernels) {
        enter();
        return new CudaModule(this, binary, kernels);
    }

    @Override
    public GpuMemory allocate(long bytes) {
        enter();
        Address address = new Address();
        CudaErrors.check(JCudaDriver.cuMemAlloc(address, bytes), "cuMemAlloc");
        return new Memory(address, bytes);
    }

    @Override
    public Marker mark() {
        enter();
        CUevent event = new CUevent();
        CudaErrors.check(
                JCudaDriver.cuEventCreate(
                        event, CUevent_flags.CU_EVENT_BLOCKING_SYNC | CUevent_flags.CU_EVENT_DISABLE_TIMING),
                "cuEventCreate");
        CudaErrors.check(JCudaDriver.cuEventRecord(event, stream), "cuEventRecord");
        return new Marker() {
            @Override
            public boolean reached() {
                enter();
                int code = query(event);
                CudaErrors.check(code == CUresult.CUDA_ERROR_NOT_READY ? CUresult.CUDA_SUCCESS : code, "a kernel");
                return code == CUresult.CUDA_SUCCESS;
            }

            @Override
            public void close() {
                JCudaDriver.cuEventDestroy(event);
            }
        };
    }

    /** An app may have turned JCuda's exceptions on, which makes "not yet" one of them. */
    private static int query(CUevent event) {
        try {
            return JCudaDriver.cuEventQuery(event);
        } catch (jcuda.CudaException e) {
            if (CUresult.stringFor(CUresult.CUDA_ERROR_NOT_READY).equals(e.getMessage())) {
                return CUresult.CUDA_ERROR_NOT_READY;
            }
            throw e;
        }
    }

    @Override
    public List<Object> handles() {
        enter();
        return List.of(context, stream, device.handle);
    }

    @Override
    public void close() {
        JCudaDriver.cuCtxDestroy(context);
    }

    /** Device memory. */
    final class Memory implements GpuMemory {
        final Address address;
        private final long size;

        private Memory(Address address, long size) {
            this.address = address;
            this.size = size;
        }

        @Override
        public void read(long offset, ByteBuffer into) {
            enter();
            CudaErrors.check(
                    JCudaDriver.cuMemcpyDtoH(Pointer.toBuffer(into), address.withByteOffset(offset), into.remaining()),
                    "cuMemcpyDtoH");
        }

        @Override
        public void write(long offset, ByteBuffer from) {
            enter();
            CudaErrors.check(
                    JCudaDriver.cuMemcpyHtoD(address.withByteOffset(offset), Pointer.toBuffer(from), from.remaining()),
                    "cuMemcpyHtoD");
        }

        @Override
        public void fill(byte value) {
            enter();
            CudaErrors.check(JCudaDriver.cuMemsetD8Async(address, value, size, stream), "cuMemsetD8Async");
        }

        @Override
        public List<Object> handles() {
            return List.of(address);
        }

        @Override
        public void close() {
            enter();
            JCudaDriver.cuMemFree(address);
        }
    }
}
