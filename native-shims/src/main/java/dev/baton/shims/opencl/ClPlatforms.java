package dev.baton.shims.opencl;

import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.Listing;
import java.util.ArrayList;
import java.util.List;
import org.jocl.CL;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;

/** Finds the OpenCL devices. */
public final class ClPlatforms {
    private static final int PLATFORM_NOT_FOUND_KHR = -1001;

    private ClPlatforms() {}

    /** The GPUs and CPUs of every platform, in the drivers' order. A platform that fails does not hide the others. */
    public static Listing list() {
        cl_platform_id[] platforms;
        try {
            platforms = platforms();
        } catch (LinkageError e) {
            return Listing.notInstalled("OpenCL cannot be loaded: "
                    + e.toString().lines().findFirst().orElseThrow());
        } catch (GpuException e) {
            return Listing.failed("OpenCL was passed over: " + e.getMessage());
        }
        List<Gpu> found = new ArrayList<>();
        List<String> faults = new ArrayList<>();
        for (int at = 0; at < platforms.length; at++) {
            cl_platform_id platform = platforms[at];
            Query query =
                    (size, value, sizeOut) -> CL.clGetPlatformInfo(platform, CL.CL_PLATFORM_NAME, size, value, sizeOut);
            String name = "";
            try {
                name = query.text();
                for (boolean gpu : new boolean[] {true, false}) {
                    cl_device_id[] ids = devices(platform, gpu ? CL.CL_DEVICE_TYPE_GPU : CL.CL_DEVICE_TYPE_CPU);
                    for (int index = 0; index < ids.length; index++) {
                        found.add(new ClDevice(platform, name, at, ids[index], gpu, index));
                    }
                }
            } catch (GpuException e) {
                faults.add("OpenCL platform " + at + (name.isEmpty() ? "" : " (" + name + ")") + " was passed over: "
                        + e.getMessage());
            }
        }
        return new Listing(found, faults, platforms.length == 0 ? "OpenCL finds no driver" : "");
    }

    private static cl_platform_id[] platforms() {
        int[] count = new int[1];
        int code = ClErrors.code(() -> CL.clGetPlatformIDs(0, null, count));
        if (code == PLATFORM_NOT_FOUND_KHR || (code == CL.CL_SUCCESS && count[0] == 0)) {
            return new cl_platform_id[0];
        }
        ClErrors.check(code, "clGetPlatformIDs");
        cl_platform_id[] platforms = new cl_platform_id[count[0]];
        ClErrors.check(ClErrors.code(() -> CL.clGetPlatformIDs(platforms.length, platforms, null)), "clGetPlatformIDs");
        return platforms;
    }

    private static cl_device_id[] devices(cl_platform_id platform, long type) {
        int[] count = new int[1];
        int code = ClErrors.code(() -> CL.clGetDeviceIDs(platform, type, 0, null, count));
        if (code == CL.CL_DEVICE_NOT_FOUND || (code == CL.CL_SUCCESS && count[0] == 0)) {
            return new cl_device_id[0];
        }
        ClErrors.check(code, "clGetDeviceIDs");
        cl_device_id[] ids = new cl_device_id[count[0]];
        ClErrors.check(ClErrors.code(() -> CL.clGetDeviceIDs(platform, type, ids.length, ids, null)), "clGetDeviceIDs");
        return ids;
    }
}
