package dev.baton.shims.opencl;

import dev.baton.shims.gpu.BuildOptions;
import dev.baton.shims.gpu.GpuException.Kind;
import dev.baton.shims.gpu.GpuFunction;
import dev.baton.shims.gpu.GpuModule;
import dev.baton.shims.gpu.KernelInfo;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A built OpenCL program. */
final class ClModule implements GpuModule {
    /** With more, compiling them all can take a minute, where an app uses a few and starts in seconds. */
    private static final int FEW_KERNELS = 8;

    private final ClContext owner;
    private final ClProgram program;
    private final Map<String, KernelInfo> kernels;
    private final String warnings;

    private ClModule(ClContext owner, ClProgram program, Map<String, KernelInfo> kernels, String warnings) {
        this.owner = owner;
        this.program = program;
        this.kernels = kernels;
        this.warnings = warnings;
    }

    static ClModule compile(ClContext owner, String name, String source, BuildOptions options) {
        String text = options.openClPrefix() + source;
        ClProgram program = build(owner, text, flags(options));
        if (!program.built()) {
            throw program.failure(Kind.PROGRAM, name + " does not compile");
        }
        Map<String, KernelInfo> kernels = new TreeMap<>();
        program.kernelNames().forEach(kernel -> kernels.put(kernel, program.describe(kernel)));
        // Some drivers fill the log with notes on their progress.
        String log = program.log();
        String warnings = log.contains("warning") ? log : "";
        Typedefs typedefs = new Typedefs(kernels.values());
        if (!typedefs.names().isEmpty()) {
            ClProgram probes = build(owner, text + typedefs.probes(), flags(options) + " -w");
            if (probes.built()) {
                kernels.replaceAll((kernel, info) -> typedefs.resolve(info, probes));
            } else {
                warnings += "\nwarning: this driver's compiler cannot tell what " + typedefs.names()
                        + " stand for, so such arguments are checked only by size:\n" + probes.log();
            }
        }
        return new ClModule(owner, program, kernels, warnings.strip());
    }

    /**
     * A compiler with no space or descriptors reports the same code as for a wrong program. So a failure counts against
     * the program only if it recurs, and an empty kernel does build.
     */
    private static ClProgram build(ClContext owner, String text, String flags) {
        ClProgram program = ClProgram.ofSource(owner, text, flags);
        if (!program.built()) {
            program = ClProgram.ofSource(owner, text, flags);
        }
        if (!program.built()) {
            // The name is new each time, or the driver might answer from a cache of its own.
            ClProgram empty = ClProgram.ofSource(
                    owner, "kernel void empty" + System.currentTimeMillis() + "(global int *unused) {}", "");
            if (!empty.built()) {
                throw empty.failure(Kind.DEVICE_LOST, "the driver's compiler cannot build even an empty kernel");
            }
        }
        return program;
    }

    /** The parameters come with the binary, because drivers need not keep them in it. */
    static ClModule load(ClContext owner, byte[] binary, BuildOptions options, Map<String, KernelInfo> kernels) {
        // A binary may be only half compiled, as NVIDIA's are, so the options still matter.
        ClProgram program = ClProgram.ofBinary(owner, binary, flags(options));
        if (!program.built()) {
            throw program.failure(Kind.UNSUPPORTED, "the binary does not build");
        }
        return new ClModule(owner, program, kernels, "");
    }

    private static String flags(BuildOptions options) {
        return String.join(" ", options.forOpenCl()) + " -cl-kernel-arg-info";
    }

    @Override
    public Map<String, KernelInfo> kernels() {
        return kernels;
    }

    @Override
    public String warnings() {
        return warnings;
    }

    @Override
    public byte[] binary() {
        return owner.compilesAllForBinary() && kernels.size() > FEW_KERNELS ? new byte[0] : program.binary();
    }

    @Override
    public GpuFunction function(String name) {
        return new ClFunction(owner, program.kernel(name));
    }

    @Override
    public List<Object> handles() {
        return List.of(program.handle);
    }
}
