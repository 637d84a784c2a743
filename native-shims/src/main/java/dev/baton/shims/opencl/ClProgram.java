package dev.baton.shims.opencl;

import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.KernelInfo;
import dev.baton.shims.gpu.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_program;

/** The checked calls on one {@code cl_program}. It is built when it is made, which may have failed. */
final class ClProgram {
    final cl_program handle;
    private final ClContext owner;
    private final int buildCode;

    private ClProgram(ClContext owner, cl_program handle, String options) {
        this.owner = owner;
        this.handle = handle;
        owner.releaseOnClose(() -> CL.clReleaseProgram(handle));
        buildCode = ClErrors.code(
                () -> CL.clBuildProgram(handle, 1, new cl_device_id[] {owner.device}, options, null, null));
        if (buildCode != CL.CL_BUILD_PROGRAM_FAILURE && buildCode != CL.CL_INVALID_BUILD_OPTIONS) {
            owner.check(buildCode, "clBuildProgram");
        }
    }

    static ClProgram ofSource(ClContext owner, String text, String options) {
        return new ClProgram(
                owner,
                ClErrors.create(
                        "clCreateProgramWithSource",
                        code -> CL.clCreateProgramWithSource(owner.context, 1, new String[] {text}, null, code)),
                options);
    }

    static ClProgram ofBinary(ClContext owner, byte[] binary, String options) {
        cl_device_id[] devices = {owner.device};
        long[] lengths = {binary.length};
        return new ClProgram(
                owner,
                ClErrors.create(
                        "clCreateProgramWithBinary",
                        code -> CL.clCreateProgramWithBinary(
                                owner.context, 1, devices, lengths, new byte[][] {binary}, null, code)),
                options);
    }

    boolean built() {
        return buildCode == CL.CL_SUCCESS;
    }

    GpuException failure(GpuException.Kind kind, String what) {
        return new GpuException(kind, what + " (" + CL.stringFor_errorCode(buildCode) + "):\n" + log());
    }

    String log() {
        Query log = (size, value, sizeOut) ->
                CL.clGetProgramBuildInfo(handle, owner.device, CL.CL_PROGRAM_BUILD_LOG, size, value, sizeOut);
        return log.text();
    }

    List<String> kernelNames() {
        String names = info(CL.CL_PROGRAM_KERNEL_NAMES).text();
        return names.isEmpty() ? List.of() : List.of(names.split(";"));
    }

    /** No bytes if the driver keeps none. */
    byte[] binary() {
        byte[] binary =
                new byte[(int) Math.max(0, info(CL.CL_PROGRAM_BINARY_SIZES).number())];
        if (binary.length > 0) {
            Query query = info(CL.CL_PROGRAM_BINARIES);
            ClErrors.check(
                    ClErrors.code(() -> query.ask(Sizeof.POINTER, Pointer.to(Pointer.to(binary)), null)),
                    "clGetProgramInfo");
        }
        return binary;
    }

    private Query info(int name) {
        return (size, value, sizeOut) -> CL.clGetProgramInfo(handle, name, size, value, sizeOut);
    }

    cl_kernel kernel(String name) {
        cl_kernel kernel = ClErrors.create("clCreateKernel", code -> CL.clCreateKernel(handle, name, code));
        owner.releaseOnClose(() -> CL.clReleaseKernel(kernel));
        return kernel;
    }

    /** A kernel as the driver describes it, with typedefs by their own names. */
    KernelInfo describe(String name) {
        cl_kernel kernel = kernel(name);
        Query count = (size, value, sizeOut) -> CL.clGetKernelInfo(kernel, CL.CL_KERNEL_NUM_ARGS, size, value, sizeOut);
        Query required = (size, value, sizeOut) -> CL.clGetKernelWorkGroupInfo(
                kernel, owner.device, CL.CL_KERNEL_COMPILE_WORK_GROUP_SIZE, size, value, sizeOut);
        List<Parameter> parameters = new ArrayList<>();
        for (int index = 0, end = (int) count.number(); index < end; index++) {
            parameters.add(parameter(kernel, index));
        }
        long[] group = required.numbers();
        return new KernelInfo(
                name,
                parameters,
                group.length == 3 && group[0] > 0 ? List.of(group[0], group[1], group[2]) : List.of(),
                Set.of());
    }

    private static Parameter parameter(cl_kernel kernel, int index) {
        Parameter.Kind kind =
                switch ((int) argument(kernel, index, CL.CL_KERNEL_ARG_ADDRESS_QUALIFIER)
                        .number()) {
                    case CL.CL_KERNEL_ARG_ADDRESS_GLOBAL, CL.CL_KERNEL_ARG_ADDRESS_CONSTANT -> Parameter.Kind.BUFFER;
                    case CL.CL_KERNEL_ARG_ADDRESS_LOCAL -> Parameter.Kind.LOCAL;
                    case CL.CL_KERNEL_ARG_ADDRESS_PRIVATE -> Parameter.Kind.SCALAR;
                    default -> Parameter.Kind.UNKNOWN;
                };
        return Parameter.ofOpenCl(
                kind,
                argument(kernel, index, CL.CL_KERNEL_ARG_TYPE_NAME).text(),
                argument(kernel, index, CL.CL_KERNEL_ARG_NAME).text());
    }

    private static Query argument(cl_kernel kernel, int index, int name) {
        return (size, value, sizeOut) -> CL.clGetKernelArgInfo(kernel, index, name, size, value, sizeOut);
    }
}
