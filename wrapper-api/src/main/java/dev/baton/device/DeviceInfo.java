package dev.baton.device;

import dev.baton.Api;
import java.util.List;
import java.util.Locale;

/**
 * A device as one API lists it.
 *
 * @param fingerprint what it is
 * @param gpu whether it is a GPU, and not a CPU
 * @param vendor the vendor's name as the driver gives it
 * @param platformIndex the index of its OpenCL platform; 0 for CUDA
 * @param index its index among the platform's GPUs, or among its CPUs; for CUDA, its ordinal
 * @param memory its memory in bytes
 * @param speed compute units times clock rate in MHz: a rough way to rank devices
 */
public record DeviceInfo(
        Fingerprint fingerprint, boolean gpu, String vendor, int platformIndex, int index, long memory, long speed) {
    /** The API that lists it. */
    public Api api() {
        return fingerprint.api();
    }

    /** BOINC's name for the vendor, as in {@code <gpu_type>}. */
    public String type() {
        String lower = vendor.toLowerCase(Locale.ROOT);
        if (vendor.contains("AMD") || vendor.contains("Advanced Micro Devices")) {
            return "ATI";
        } else if (lower.contains("nvidia")) {
            return "NVIDIA";
        } else if (lower.contains("intel")) {
            return "intel_gpu";
        }
        return lower.contains("apple") ? "apple_gpu" : vendor;
    }

    // A record's own equals and hashCode take the JVM about 20 ms to set up, which every GPU job would pay.
    @Override
    public boolean equals(Object other) {
        return other instanceof DeviceInfo same && components().equals(same.components());
    }

    @Override
    public int hashCode() {
        return components().hashCode();
    }

    private List<Object> components() {
        return List.of(fingerprint, gpu, vendor, platformIndex, index, memory, speed);
    }

    @Override
    public String toString() {
        return (gpu ? "GPU " : "CPU ") + index + ": " + fingerprint;
    }
}
