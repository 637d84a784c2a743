package dev.baton.shims.opencl;

import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuException.Kind;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jocl.CL;
import org.jocl.CLException;

/** Turns OpenCL's codes into named errors, whether JOCL returns them or an app has told it to throw them. */
final class ClErrors {
    private ClErrors() {}

    static int code(IntSupplier call) {
        try {
            return call.getAsInt();
        } catch (CLException e) {
            return e.getStatus();
        }
    }

    static void check(int code, String call) {
        if (code != CL.CL_SUCCESS) {
            throw error(code, call);
        }
    }

    /** Makes one of the {@code clCreate*} calls. They run no kernel, so a lack of resources is one of memory. */
    static <T> T create(String call, Function<int[], T> creation) {
        int[] code = new int[1];
        try {
            T made = creation.apply(code);
            if (code[0] == CL.CL_SUCCESS) {
                return made;
            }
        } catch (CLException e) {
            code[0] = e.getStatus();
        }
        throw code[0] == CL.CL_OUT_OF_RESOURCES ? error(Kind.OUT_OF_MEMORY, code[0], call) : error(code[0], call);
    }

    static GpuException error(int code, String call) {
        Kind kind =
                switch (code) {
                    case CL.CL_MEM_OBJECT_ALLOCATION_FAILURE, CL.CL_OUT_OF_HOST_MEMORY -> Kind.OUT_OF_MEMORY;
                    case CL.CL_DEVICE_NOT_AVAILABLE,
                            CL.CL_DEVICE_NOT_FOUND,
                            CL.CL_INVALID_DEVICE,
                            CL.CL_COMPILER_NOT_AVAILABLE -> Kind.DEVICE_LOST;
                    case CL.CL_OUT_OF_RESOURCES -> Kind.OUT_OF_RESOURCES;
                    case CL.CL_INVALID_ARG_INDEX,
                            CL.CL_INVALID_ARG_SIZE,
                            CL.CL_INVALID_ARG_VALUE,
                            CL.CL_INVALID_KERNEL_ARGS,
                            CL.CL_INVALID_WORK_DIMENSION,
                            CL.CL_INVALID_WORK_GROUP_SIZE,
                            CL.CL_INVALID_WORK_ITEM_SIZE,
                            CL.CL_INVALID_GLOBAL_WORK_SIZE,
                            CL.CL_INVALID_GLOBAL_OFFSET,
                            CL.CL_INVALID_BUFFER_SIZE -> Kind.PROGRAM;
                    default -> Kind.RUN_TIME;
                };
        return error(kind, code, call);
    }

    private static GpuException error(Kind kind, int code, String call) {
        return new GpuException(kind, call + " failed with " + CL.stringFor_errorCode(code));
    }
}
