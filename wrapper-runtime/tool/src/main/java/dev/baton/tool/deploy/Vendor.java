package dev.baton.tool.deploy;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A maker of GPUs. */
public enum Vendor {
    NVIDIA("nvidia", "nvidia", ".*(cuda|nvidia).*"),
    AMD("amd", "amd", ".*(amd|(?<![a-z])ati).*"),
    INTEL("intel", "intel_gpu", ".*intel_gpu.*");

    /** The scheduler's {@code <gpu_type>}. */
    final String gpuType;

    /** The word by which a server tells from a plan class's name whose GPUs it is for. */
    final String word;

    private final String names;

    Vendor(String gpuType, String word, String names) {
        this.gpuType = gpuType;
        this.word = word;
        this.names = names;
    }

    static Optional<Vendor> ofPlanClass(String name) {
        return Stream.of(values()).filter(vendor -> name.matches(vendor.names)).findFirst();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
