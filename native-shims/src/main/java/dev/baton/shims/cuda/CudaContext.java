package dev.baton.shims.cuda;

import dev.baton.shims.gpu.BuildOptions;
import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuMemory;
import dev.baton.shims.gpu.GpuModule;
import dev.baton.shims.gpu.KernelInfo;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import jcuda.driver.CUcontext;
import jcuda.driver.CUctx_flags;
import jcuda.driver.CUdevice_attribute;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** A CUDA context and its stream. Both block by sleeping, where the default is to spin. */
final class CudaContext implements GpuContext {
    /** What OpenCL C can use once it is PTX. */
    private static final Set<String> EXTENSIONS = Set.of(
            "cl_khr_fp64",
            "cl_khr_byte_addressable_store",
            "cl_khr_global_int32_base_atomics",
            "cl_khr_global_int32_extended_atomics",
            "cl_khr_local_int32_base_atomics",
            "cl_khr_local_int32_extended_atomics",
            "cl_khr_int64_base_atomics",
            "cl_khr_int64_extended_atomics");

    final CUstream stream = new CUstream();
    private final CudaDevice device;
    private final CUcontext context = new CUcontext();
    private @Nullable Thread current;
    private @Nullable CUstream sideStream;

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
        // A stream with default flags keeps its order with the plain copies.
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
        return new CudaMemory(this, address, bytes);
    }

    /** A second stream, for reads that must not wait behind kernels. */
    CUstream sideStream() {
        if (sideStream == null) {
            CUstream made = new CUstream();
            CudaErrors.check(
                    "cuStreamCreate", () -> JCudaDriver.cuStreamCreate(made, CUstream_flags.CU_STREAM_NON_BLOCKING));
            sideStream = made;
        }
        return sideStream;
    }

    @Override
    public Limits limits() {
        return new Limits(
                device.attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                device.attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                device.attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
                true,
                EXTENSIONS);
    }

    @Override
    public void finish() {
        enter();
        CudaErrors.check("cuStreamSynchronize", () -> JCudaDriver.cuStreamSynchronize(stream));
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
}
