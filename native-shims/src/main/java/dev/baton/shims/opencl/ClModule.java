package dev.baton.shims.opencl;

import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuFunction;
import dev.baton.shims.gpu.GpuModule;
import dev.baton.shims.gpu.Parameter;
import dev.baton.shims.opencl.ClDevice.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_program;

/** A built OpenCL program. */
final class ClModule implements GpuModule {
    private final ClContext owner;
    private final cl_program program;
    private final Map<String, List<Parameter>> kernels = new TreeMap<>();

    private ClModule(ClContext owner, cl_program program, String name, String options) {
        this.owner = owner;
        this.program = program;
        owner.releaseOnClose(() -> CL.clReleaseProgram(program));
        int code = CL.clBuildProgram(program, 1, new cl_device_id[] {owner.device}, options, null, null);
        if (code == CL.CL_BUILD_PROGRAM_FAILURE || code == CL.CL_INVALID_BUILD_OPTIONS) {
            Query log = (size, value, sizeOut) ->
                    CL.clGetProgramBuildInfo(program, owner.device, CL.CL_PROGRAM_BUILD_LOG, size, value, sizeOut);
            throw new GpuException(
                    GpuException.Kind.PROGRAM,
                    name + " does not compile (" + CL.stringFor_errorCode(code) + "):\n" + log.text());
        }
        owner.errors.check(code, "clBuildProgram");
    }

    static ClModule compile(ClContext owner, String name, String text, String options) {
        int[] code = new int[1];
        cl_program program = CL.clCreateProgramWithSource(owner.context, 1, new String[] {text}, null, code);
        owner.errors.check(code[0], "clCreateProgramWithSource");
        ClModule module = new ClModule(owner, program, name, options + " -cl-kernel-arg-info");
        for (String kernel : module.info(CL.CL_PROGRAM_KERNEL_NAMES).text().split(";", -1)) {
            if (!kernel.isEmpty()) {
                module.kernels.put(kernel, parameters(module.create(kernel)));
            }
        }
        return module;
    }

    /** The parameters come with the binary, because drivers need not keep them in it. */
    static ClModule load(ClContext owner, byte[] binary, Map<String, List<Parameter>> kernels) {
        int[] code = new int[1];
        cl_program program = CL.clCreateProgramWithBinary(
                owner.context,
                1,
                new cl_device_id[] {owner.device},
                new long[] {binary.length},
                new byte[][] {binary},
                null,
                code);
        owner.errors.check(code[0], "clCreateProgramWithBinary");
        ClModule module = new ClModule(owner, program, "the cached program", "");
        module.kernels.putAll(kernels);
        return module;
    }

    private static List<Parameter> parameters(cl_kernel kernel) {
        Query count = (size, value, sizeOut) -> CL.clGetKernelInfo(kernel, CL.CL_KERNEL_NUM_ARGS, size, value, sizeOut);
        List<Parameter> parameters = new ArrayList<>();
        for (int index = 0, end = (int) count.number(); index < end; index++) {
            Parameter.Kind kind =
                    switch ((int) argument(kernel, index, CL.CL_KERNEL_ARG_ADDRESS_QUALIFIER)
                            .number()) {
                        case CL.CL_KERNEL_ARG_ADDRESS_GLOBAL, CL.CL_KERNEL_ARG_ADDRESS_CONSTANT ->
                            Parameter.Kind.BUFFER;
                        case CL.CL_KERNEL_ARG_ADDRESS_LOCAL -> Parameter.Kind.LOCAL;
                        case CL.CL_KERNEL_ARG_ADDRESS_PRIVATE -> Parameter.Kind.SCALAR;
                        default -> Parameter.Kind.UNKNOWN;
                    };
            String type = argument(kernel, index, CL.CL_KERNEL_ARG_TYPE_NAME).text();
            parameters.add(new Parameter(
                    kind,
                    type.replace("*", "").replace("unsigned ", "u").strip(),
                    argument(kernel, index, CL.CL_KERNEL_ARG_NAME).text()));
        }
        return parameters;
    }

    private static Query argument(cl_kernel kernel, int index, int name) {
        return (size, value, sizeOut) -> CL.clGetKernelArgInfo(kernel, index, name, size, value, sizeOut);
    }

    private Query info(int name) {
        return (size, value, sizeOut) -> CL.clGetProgramInfo(program, name, size, value, sizeOut);
    }

    private cl_kernel create(String name) {
        int[] code = new int[1];
        cl_kernel kernel = CL.clCreateKernel(program, name, code);
        owner.errors.check(code[0], "clCreateKernel");
        owner.releaseOnClose(() -> CL.clReleaseKernel(kernel));
        return kernel;
    }

    @Override
    public Map<String, List<Parameter>> kernels() {
        return kernels;
    }

    @Override
    public byte[] binary() {
        byte[] binary =
                new byte[(int) Math.max(0, info(CL.CL_PROGRAM_BINARY_SIZES).number())];
        boolean given = binary.length > 0
                && info(CL.CL_PROGRAM_BINARIES).ask(Sizeof.POINTER, Pointer.to(Pointer.to(binary)), null)
                        == CL.CL_SUCCESS;
        return given ? binary : new byte[0];
    }

    @Override
    public GpuFunction function(String name) {
        return new ClFunction(owner, create(name));
    }

    @Override
    public List<Object> handles() {
        return List.of(program);
    }
}
