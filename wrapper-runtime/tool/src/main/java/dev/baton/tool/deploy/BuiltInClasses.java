package dev.baton.tool.deploy;

import java.util.Optional;

/**
 * The plan classes that are compiled into BOINC's scheduler, as {@code plan_class_spec.xml} would state them. Once that
 * file exists, the scheduler knows no class but those in it.
 */
final class BuiltInClasses {
    private static final int MAX_THREADS = 64;

    private BuiltInClasses() {}

    /** Empty for a class that a project compiled in itself, or that the file cannot express. */
    static Optional<PlanClass> named(String name) {
        PlanClass plain = new PlanClass(name);
        return switch (name) {
            case "mt" -> Optional.of(threaded(plain).with("min_ncpus", 2));
            case "nci" -> Optional.of(plain.with("avg_ncpus", 0.01).with("projected_flops_scale", 101));
            case "sse3" -> Optional.of(plain.with("cpu_feature", "pni").with("projected_flops_scale", 1.1));
            case "cuda" -> Optional.of(cuda(plain, 100, 0, 17_700, 256, 0.20));
            case "cuda23" -> Optional.of(cuda(plain, 100, 2030, 19_038, 384, 0.21));
            case "cuda_fermi" -> Optional.of(cuda(plain, 200, 3000, 19_500, 384, 0.22));
            case "ati" -> Optional.of(cal(plain, 10_000_000, "need_amd_libs", 0.20));
            case "ati13amd" -> Optional.of(cal(plain, 10_030_000, "need_amd_libs", 0.21));
            case "ati13ati" -> Optional.of(cal(plain, 10_030_186, "need_ati_libs", 0.22));
            case "ati14" -> Optional.of(cal(plain, 10_040_000, "need_ati_libs", 0.23));
            default -> family(plain);
        };
    }

    private static Optional<PlanClass> family(PlanClass plain) {
        String name = plain.name();
        if (name.startsWith("opencl_nvidia")) {
            return Optional.of(openCl(plain.onGpu("nvidia", 256, 0.01, 0.14)));
        } else if (name.startsWith("opencl_ati") || name.startsWith("opencl_amd")) {
            return Optional.of(openCl(plain.onGpu("amd", 256, 0.01, 0.14)));
        } else if (name.startsWith("opencl_intel_gpu")) {
            return Optional.of(openCl(plain.onGpu("intel", 256, 0.1, 0.2)));
        } else if (name.startsWith("opencl_apple_gpu")) {
            return Optional.of(openCl(plain.onGpu("apple_gpu", 256, 0.1, 0.2)));
        } else if (name.matches("(opencl|ati).*|.*cuda.*")) {
            return Optional.empty();
        } else if (name.contains("vbox")) {
            return Optional.of((name.contains("mt") ? threaded(plain) : plain)
                    .with("virtualbox", 1)
                    .with("min_vbox_version", 30_200)
                    .withIf(name.contains("64"), "is64bit", 1)
                    .withIf(name.contains("64") || name.contains("hwaccel"), "vm_accel_required", 1));
        }
        return name.contains("wsl") ? Optional.of(plain.with("wsl", 1)) : Optional.empty();
    }

    private static PlanClass threaded(PlanClass plain) {
        return plain.with("max_threads", MAX_THREADS)
                .with("nthreads_cmdline", 1)
                .with("projected_flops_scale", 0.99);
    }

    /** The digits at the end of the name are the least version of OpenCL. */
    private static PlanClass openCl(PlanClass gpu) {
        String version = gpu.name().replaceFirst("^.*\\D", "");
        return gpu.with("opencl", 1).withIf(!version.isEmpty(), "min_opencl_version", version);
    }

    private static PlanClass cuda(PlanClass plain, int capability, int cuda, int driver, int memory, double speed) {
        return plain.onGpu("nvidia", memory, 0.01, speed)
                .with("cuda", 1)
                .with("min_nvidia_compcap", capability)
                .withIf(capability < 200, "max_nvidia_compcap", 199)
                .withIf(cuda > 0, "min_cuda_version", cuda)
                .with("min_driver_version", driver);
    }

    private static PlanClass cal(PlanClass plain, int driver, String libraries, double speed) {
        return plain.onGpu("amd", 256, 0.01, speed).with(libraries, 1).with("min_driver_version", driver);
    }
}
