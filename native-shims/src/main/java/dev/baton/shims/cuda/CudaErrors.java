package dev.baton.shims.cuda;

import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuException.Kind;
import jcuda.driver.CUresult;

/** Turns the driver's return codes into named errors. */
final class CudaErrors {
    private CudaErrors() {}

    static void check(int code, String call) {
        if (code != CUresult.CUDA_SUCCESS) {
            throw error(code, call, "");
        }
    }

    static GpuException error(int code, String call, String detail) {
        Kind kind =
                switch (code) {
                    case CUresult.CUDA_ERROR_OUT_OF_MEMORY -> Kind.OUT_OF_MEMORY;
                    case CUresult.CUDA_ERROR_UNSUPPORTED_PTX_VERSION, CUresult.CUDA_ERROR_NO_BINARY_FOR_GPU ->
                        Kind.UNSUPPORTED;
                    case CUresult.CUDA_ERROR_NOT_INITIALIZED,
                            CUresult.CUDA_ERROR_DEINITIALIZED,
                            CUresult.CUDA_ERROR_DEVICE_UNAVAILABLE,
                            CUresult.CUDA_ERROR_NO_DEVICE,
                            CUresult.CUDA_ERROR_INVALID_DEVICE,
                            CUresult.CUDA_ERROR_ECC_UNCORRECTABLE,
                            CUresult.CUDA_ERROR_LAUNCH_TIMEOUT,
                            CUresult.CUDA_ERROR_SYSTEM_NOT_READY,
                            CUresult.CUDA_ERROR_SYSTEM_DRIVER_MISMATCH,
                            CUresult.CUDA_ERROR_UNKNOWN -> Kind.DEVICE_LOST;
                    default -> Kind.PROGRAM;
                };
        return new GpuException(kind, call + " failed with " + CUresult.stringFor(code) + detail);
    }
}
