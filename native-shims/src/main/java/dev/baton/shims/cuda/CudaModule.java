package dev.baton.shims.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.shims.gpu.GpuFunction;
import dev.baton.shims.gpu.GpuModule;
import dev.baton.shims.gpu.KernelInfo;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUjitInputType;
import jcuda.driver.CUjit_option;
import jcuda.driver.CUlinkState;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;
import jcuda.driver.JITOptions;

/** A loaded CUDA module. */
final class CudaModule implements GpuModule {
    private static final int LOG_BYTES = 1 << 14;

    private final CudaContext owner;
    private final CUmodule module = new CUmodule();
    private final byte[] cubin;
    private final Map<String, KernelInfo> kernels;
    private final String warnings;

    CudaModule(CudaContext owner, byte[] cubin, Map<String, KernelInfo> kernels, String warnings) {
        this.warnings = warnings;
        this.owner = owner;
        this.cubin = cubin;
        this.kernels = kernels;
        CudaErrors.check("cuModuleLoadData", () -> JCudaDriver.cuModuleLoadData(module, cubin));
    }

    /** Has the driver turn PTX into machine code. Its own cache for that needs a home directory, so Baton keeps the result. */
    static byte[] assemble(String name, String ptx) {
        byte[] text = (ptx + "\0").getBytes(UTF_8);
        CUlinkState link = new CUlinkState();
        CudaErrors.check("cuLinkCreate", () -> JCudaDriver.cuLinkCreate(new JITOptions(), link));
        try {
            CudaContext.Address cubin = new CudaContext.Address();
            long[] size = new long[1];
            int code = CudaErrors.code(() -> JCudaDriver.cuLinkAddData(
                    link, CUjitInputType.CU_JIT_INPUT_PTX, Pointer.to(text), text.length, name, new JITOptions()));
            if (code == CUresult.CUDA_SUCCESS) {
                code = CudaErrors.code(() -> JCudaDriver.cuLinkComplete(link, cubin, size));
            }
            if (code != CUresult.CUDA_SUCCESS) {
                throw CudaErrors.error(code, "assembling " + name, ":\n" + complaint(text));
            }
            return new com.sun.jna.Pointer(cubin.value()).getByteArray(0, (int) size[0]);
        } finally {
            CudaErrors.check("cuLinkDestroy", () -> JCudaDriver.cuLinkDestroy(link));
        }
    }

    /** JCuda frees a log buffer when the call that was given it returns, so the log has to come from a single call. */
    private static String complaint(byte[] ptx) {
        JITOptions options = new JITOptions();
        options.putInt(CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, LOG_BYTES);
        options.putBytes(CUjit_option.CU_JIT_ERROR_LOG_BUFFER, new byte[LOG_BYTES]);
        // It is known to fail, and is made only for its log.
        CudaErrors.code(() -> JCudaDriver.cuModuleLoadDataJIT(new CUmodule(), Pointer.to(ptx), options));
        return options.getString(CUjit_option.CU_JIT_ERROR_LOG_BUFFER);
    }

    @Override
    public Map<String, KernelInfo> kernels() {
        return kernels;
    }

    @Override
    public byte[] binary() {
        return cubin;
    }

    @Override
    public GpuFunction function(String name) {
        owner.enter();
        KernelInfo kernel = Objects.requireNonNull(kernels.get(name));
        CUfunction function = new CUfunction();
        CudaErrors.check(
                "cuModuleGetFunction", () -> JCudaDriver.cuModuleGetFunction(function, module, kernel.symbol()));
        return new CudaFunction(owner, function, kernel);
    }

    @Override
    public String warnings() {
        return warnings;
    }

    @Override
    public List<Object> handles() {
        return List.of(module);
    }
}
