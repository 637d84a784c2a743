package dev.baton.shims.opencl;

import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuException.Kind;
import org.jocl.CL;
import org.jocl.cl_context;
import org.jocl.cl_context_properties;
import org.jocl.cl_device_id;

/** Turns OpenCL's return codes into named errors. */
final class ClErrors {
    private final ClDevice device;

    ClErrors(ClDevice device) {
        this.device = device;
    }

    void check(int code, String call) {
        if (code != CL.CL_SUCCESS) {
            throw error(code, call, false);
        }
    }

    /** For calls that run no kernel, where a lack of resources can only be one of memory. */
    void checkAllocation(int code, String call) {
        if (code != CL.CL_SUCCESS) {
            throw error(code, call, true);
        }
    }

    private GpuException error(int code, String call, boolean allocating) {
        Kind kind =
                switch (code) {
                    case CL.CL_MEM_OBJECT_ALLOCATION_FAILURE, CL.CL_OUT_OF_HOST_MEMORY -> Kind.OUT_OF_MEMORY;
                    case CL.CL_DEVICE_NOT_AVAILABLE, CL.CL_DEVICE_NOT_FOUND, CL.CL_INVALID_DEVICE -> Kind.DEVICE_LOST;
                    case CL.CL_OUT_OF_RESOURCES -> allocating ? Kind.OUT_OF_MEMORY : byAsking();
                    default -> byAsking();
                };
        return new GpuException(kind, call + " failed with " + CL.stringFor_errorCode(code));
    }

    /** Drivers report a kernel's fault and a lost device with the same codes. Only a lost one refuses a new context. */
    private Kind byAsking() {
        int[] code = new int[1];
        cl_context context = newContext(device.id, code);
        if (code[0] == CL.CL_SUCCESS) {
            CL.clReleaseContext(context);
        }
        return code[0] == CL.CL_SUCCESS && device.info(CL.CL_DEVICE_AVAILABLE).number() > 0
                ? Kind.PROGRAM
                : Kind.DEVICE_LOST;
    }

    cl_context newContext(cl_device_id id, int[] code) {
        cl_context_properties properties = new cl_context_properties();
        properties.addProperty(CL.CL_CONTEXT_PLATFORM, device.platform);
        return CL.clCreateContext(properties, 1, new cl_device_id[] {id}, null, null, code);
    }
}
