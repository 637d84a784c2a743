package dev.baton.shims.cuda;

import dev.baton.shims.gpu.BuildOptions;
import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuMemory;
import dev.baton.shims.gpu.GpuModule;
import dev.baton.shims.gpu.KernelInfo;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
                "cuCtxCreate",
                () -> JCudaDriver.cuCtxCreate(context, CUctx_flags.CU_CTX_SCHED_BLOCKING_SYNC, device.handle));
        // A stream with default flags keeps its order with the plain copies below.
        CudaErrors.check("cuStreamCreate", () -> JCudaDriver.cuStreamCreate(stream, 0));
    }

    /** A context belongs to a thread, and a job may move from one thread to another. */
    @SuppressWarnings("ReferenceEquality")
    void enter() {
        if (current != Thread.currentThread()) {
            CudaErrors.check("cuCtxSetCurrent", () -> JCudaDriver.cuCtxSetCurrent(context));
            current = Thread.currentThread();
        }
    }

    @Override
    public void makeCurrent() {
        current = null;
        enter();
    }

    @Override
    public GpuModule compile(Language language, String name, String text, String options) {
        enter();
        if (language == Language.PTX) {
            return new CudaModule(this, CudaModule.assemble(name, text), Ptx.kernels(text), "");
        }
        Nvrtc.Output output = Nvrtc.find(device.driverMajor, device.capability)
                .orElseThrow()
                .compile(name, text, new BuildOptions(options), device.capability, true);
        byte[] cubin = output.cubin().hasRemaining() ? output.cubin().array() : CudaModule.assemble(name, output.ptx());
        return new CudaModule(this, cubin, Ptx.kernels(output.ptx()), output.warnings());
    }

    @Override
    public GpuModule load(byte[] binary, String options, Map<String, KernelInfo> kernels) {
        enter();
        return new CudaModule(this, binary, kernels, "");
    }

    @Override
    public GpuMemory allocate(long bytes) {
        enter();
        Address address = new Address();
        CudaErrors.check("cuMemAlloc", () -> JCudaDriver.cuMemAlloc(address, bytes));
        return new Memory(address, bytes);
    }

    @Override
    public Marker mark() {
        enter();
        CUevent event = new CUevent();
        CudaErrors.check(
                "cuEventCreate",
                () -> JCudaDriver.cuEventCreate(
                        event, CUevent_flags.CU_EVENT_BLOCKING_SYNC | CUevent_flags.CU_EVENT_DISABLE_TIMING));
        CudaErrors.check("cuEventRecord", () -> JCudaDriver.cuEventRecord(event, stream));
        return new Marker() {
            @Override
            public boolean reached() {
                enter();
                int code = CudaErrors.code(() -> JCudaDriver.cuEventQuery(event));
                CudaErrors.check(code == CUresult.CUDA_ERROR_NOT_READY ? CUresult.CUDA_SUCCESS : code, "a kernel");
                return code == CUresult.CUDA_SUCCESS;
            }

            @Override
            public void close() {
                CudaErrors.check("cuEventDestroy", () -> JCudaDriver.cuEventDestroy(event));
            }
        };
    }

    @Override
    public Optional<GpuException> translate(Throwable thrown) {
        return thrown instanceof jcuda.CudaException raw
                ? CudaErrors.codeOf(raw).map(code -> CudaErrors.error(code, "the app's own CUDA call", ""))
                : Optional.empty();
    }

    @Override
    public List<Object> handles() {
        return List.of(context, stream, device.handle);
    }

    @Override
    public void close() {
        CudaErrors.check("cuCtxDestroy", () -> JCudaDriver.cuCtxDestroy(context));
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
                    "cuMemcpyDtoH",
                    () -> JCudaDriver.cuMemcpyDtoH(
                            Pointer.toBuffer(into), address.withByteOffset(offset), into.remaining()));
        }

        @Override
        public void write(long offset, ByteBuffer from) {
            enter();
            CudaErrors.check(
                    "cuMemcpyHtoD",
                    () -> JCudaDriver.cuMemcpyHtoD(
                            address.withByteOffset(offset), Pointer.toBuffer(from), from.remaining()));
        }

        @Override
        public void fill(byte value) {
            enter();
            CudaErrors.check("cuMemsetD8Async", () -> JCudaDriver.cuMemsetD8Async(address, value, size, stream));
        }

        @Override
        public List<Object> handles() {
            return List.of(address);
        }

        @Override
        public void close() {
            enter();
            CudaErrors.check("cuMemFree", () -> JCudaDriver.cuMemFree(address));
        }
    }
}
