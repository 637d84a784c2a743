package dev.baton.shims.cuda;

import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuException.Kind;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.driver.CUresult;

/** Turns the driver's codes into named errors, whether JCuda returns them or an app has told it to throw them. */
final class CudaErrors {
    private CudaErrors() {}

    static int code(IntSupplier call) {
        try {
            return call.getAsInt();
        } catch (CudaException e) {
            return codeOf(e).orElseThrow(() -> e);
        }
    }

    /** JCuda's exception holds only the code's name. That of a mere "not ready" is thrown at every poll. */
    static Optional<Integer> codeOf(CudaException thrown) {
        return IntStream.concat(
                        IntStream.of(CUresult.CUDA_ERROR_NOT_READY),
                        IntStream.rangeClosed(1, CUresult.CUDA_ERROR_UNKNOWN))
                .filter(code -> CUresult.stringFor(code).equals(thrown.getMessage()))
                .boxed()
                .findFirst();
    }

    static void check(String call, IntSupplier action) {
        check(code(action), call);
    }

    static void check(int code, String call) {
        if (code != CUresult.CUDA_SUCCESS) {
            throw error(code, call, "");
        }
    }

    static GpuException error(int code, String call, String detail) {
        Kind kind =
                switch (code) {
                    case CUresult.CUDA_ERROR_OUT_OF_MEMORY -> Kind.OUT_OF_MEMORY;
                    case CUresult.CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
                            CUresult.CUDA_ERROR_JIT_COMPILER_NOT_FOUND,
                            CUresult.CUDA_ERROR_NO_BINARY_FOR_GPU -> Kind.UNSUPPORTED;
                    case CUresult.CUDA_ERROR_NOT_INITIALIZED,
                            CUresult.CUDA_ERROR_DEINITIALIZED,
                            CUresult.CUDA_ERROR_DEVICE_UNAVAILABLE,
                            CUresult.CUDA_ERROR_NO_DEVICE,
                            CUresult.CUDA_ERROR_INVALID_DEVICE,
                            CUresult.CUDA_ERROR_ECC_UNCORRECTABLE,
                            CUresult.CUDA_ERROR_SYSTEM_NOT_READY,
                            CUresult.CUDA_ERROR_SYSTEM_DRIVER_MISMATCH,
                            CUresult.CUDA_ERROR_UNKNOWN -> Kind.DEVICE_LOST;
                    case CUresult.CUDA_ERROR_LAUNCH_TIMEOUT -> Kind.TIMED_OUT;
                    case CUresult.CUDA_ERROR_INVALID_VALUE,
                            CUresult.CUDA_ERROR_INVALID_IMAGE,
                            CUresult.CUDA_ERROR_INVALID_SOURCE,
                            CUresult.CUDA_ERROR_NOT_FOUND,
                            CUresult.CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES -> Kind.PROGRAM;
                    // Drivers before 11.1 have no code of its own for PTX that is too new.
                    case CUresult.CUDA_ERROR_INVALID_PTX ->
                        detail.contains("Unsupported .version") ? Kind.UNSUPPORTED : Kind.PROGRAM;
                    default -> Kind.RUN_TIME;
                };
        return new GpuException(kind, call + " failed with " + CUresult.stringFor(code) + detail);
    }
}
