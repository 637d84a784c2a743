package dev.baton.tool.deploy;

import dev.baton.BatonException;
import dev.baton.engine.io.Text;
import dev.baton.tool.packaging.Target;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Makes the plan classes that fit one app version.
 *
 * @param libc the least version of glibc, or 0
 */
record GpuClasses(VersionName version, GpuNeeds needs, int libc, Limits limits) {
    /** Clients and servers act on these wherever they stand in a class's name, as in "simulation". */
    private static final String KEYWORDS = ".*(ati|amd|cuda|nvidia|opencl|_gpu|vbox|wsl|docker|__).*|_.*|.*_";

    /** The name must fit in a client's 63 characters. */
    private static final int MAX_APP_LENGTH = 32;

    /** A class for each API that each of these vendors' GPUs could run the version on. */
    List<PlanClass> forVendors(Collection<Vendor> vendors) {
        List<PlanClass> classes = new ArrayList<>();
        for (Vendor vendor : vendors) {
            openCl("opencl_" + vendor.word + suffix(), vendor).ifPresent(classes::add);
            if (vendor == Vendor.NVIDIA && needs.kernels()) {
                cuda("cuda" + suffix()).ifPresent(classes::add);
            }
        }
        if (classes.isEmpty()) {
            throw new BatonException("no GPU of " + vendors + " can run all the kernels of " + version);
        }
        return classes;
    }

    /** The class that the version was packaged with, if its name says which GPUs it is for. */
    Optional<PlanClass> asNamed() {
        String name = version.planClass();
        return Vendor.ofPlanClass(name).map(vendor -> {
            boolean cuda = !name.contains("opencl") && name.contains("cuda");
            Optional<PlanClass> fitting = cuda ? cuda(name) : openCl(name, vendor);
            if (fitting.isEmpty() || (vendor == Vendor.AMD && name.contains("ati") && !name.contains("opencl"))) {
                throw new BatonException("the plan class " + name + " asks for an API that " + version.app()
                        + " has no kernels for: package it without --plan-class, and deploy makes classes that fit");
            }
            return fitting.get();
        });
    }

    private Optional<PlanClass> openCl(String name, Vendor vendor) {
        return needs.openCl()
                .map(least -> base(name, vendor)
                        .with("opencl", 1)
                        .with("min_opencl_version", least)
                        .withIf(needs.doubles(), "double_precision_fp", 1));
    }

    private Optional<PlanClass> cuda(String name) {
        return needs.cuda()
                .map(least -> base(name, Vendor.NVIDIA)
                        .with("cuda", 1)
                        .with("min_nvidia_compcap", least.capability())
                        .with("min_cuda_version", least.driver()));
    }

    private PlanClass base(String name, Vendor vendor) {
        return new PlanClass(name)
                .onGpu(vendor.gpuType, limits.gpuMebibytes(), 0.01, 0.2)
                .with("avg_ncpus", Text.fixed(limits.cpuShare(), 2))
                .withIf(libc > 0, "min_libc_version", libc);
    }

    /**
     * Each app and platform has classes of its own. They keep their names from version to version, because a scheduler
     * sends the newest version in every class.
     */
    private String suffix() {
        String app = version.app();
        boolean usable = !app.matches(KEYWORDS) && !app.matches("gpu.*|.*_(win|arm)") && app.length() <= MAX_APP_LENGTH;
        return "_" + (usable ? app : Text.digest(List.of(app)).substring(0, 8))
                + switch (Target.named(version.platform())) {
                    case LINUX_X86_64 -> "";
                    case LINUX_ARM64 -> "_arm";
                    case WINDOWS_X86_64 -> "_win";
                };
    }
}
