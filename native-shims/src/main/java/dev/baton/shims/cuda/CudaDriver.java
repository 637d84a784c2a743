package dev.baton.shims.cuda;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.baton.shims.gpu.Listing;

/** Finds the driver without touching JCuda. */
public final class CudaDriver {
    private CudaDriver() {}

    /** The CUDA devices by ordinal. */
    public static Listing list() {
        String name = Platform.isWindows() ? "nvcuda" : "libcuda.so.1";
        NativeLibrary driver;
        try {
            driver = NativeLibrary.getInstance(name);
        } catch (UnsatisfiedLinkError e) {
            return Listing.notInstalled("CUDA's driver " + name + " cannot be loaded");
        }
        try {
            return CudaDevice.list();
        } catch (LinkageError e) {
            int[] version = new int[1];
            boolean old = driver.getFunction("cuDriverGetVersion").invokeInt(new Object[] {version}) == 0
                    && version[0] < 12_000;
            return Listing.failed("CUDA was passed over: "
                    + (old
                            ? "the driver has CUDA " + version[0] / 1000 + "." + version[0] % 1000 / 10
                                    + ", and this app needs 12 or later. Please update the NVIDIA driver"
                            : "JCuda cannot be loaded: "
                                    + e.toString().lines().findFirst().orElseThrow()));
        }
    }
}
