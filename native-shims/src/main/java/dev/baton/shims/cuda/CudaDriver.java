package dev.baton.shims.cuda;

import com.sun.jna.NativeLibrary;
import dev.baton.shims.gpu.Gpu;
import java.util.List;
import java.util.Optional;

/** Finds the driver without touching JCuda. */
public final class CudaDriver {
    private CudaDriver() {}

    /** The CUDA devices by ordinal; none if there is no driver, or it does not start. */
    public static List<Gpu> list() {
        try {
            return library("libcuda.so.1", "nvcuda").isPresent() ? CudaDevice.list() : List.of();
        } catch (LinkageError noBindingForThisProcessor) {
            return List.of();
        }
    }

    static Optional<NativeLibrary> library(String onLinux, String onWindows) {
        try {
            return Optional.of(NativeLibrary.getInstance(com.sun.jna.Platform.isWindows() ? onWindows : onLinux));
        } catch (UnsatisfiedLinkError e) {
            return Optional.empty();
        }
    }
}
