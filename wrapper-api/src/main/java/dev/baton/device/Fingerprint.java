package dev.baton.device;

import dev.baton.Api;
import java.util.List;

/**
 * What a device says about itself. Nothing here depends on its number or on the order of devices.
 *
 * @param api the API through which it was seen
 * @param platform the OpenCL platform's name, or {@code CUDA}
 * @param model the product name
 * @param architecture the instruction set, such as {@code sm_86}; empty if the driver does not tell
 * @param driver the driver's version
 * @param pciAddress where the card sits, or empty; no restart depends on it
 * @param uuid the card's own identifier, or empty; no restart depends on it
 */
public record Fingerprint(
        Api api, String platform, String model, String architecture, String driver, String pciAddress, String uuid) {
    /** Whether device-bound state from the other device is valid on this one. */
    public boolean sharesStateWith(Fingerprint other) {
        return api == other.api && model.equals(other.model) && architecture.equals(other.architecture);
    }

    /** Whether kernels compiled for the other device run on this one. */
    public boolean sharesKernelsWith(Fingerprint other) {
        return kernelKey().equals(other.kernelKey());
    }

    /** All that a compiled kernel depends on. */
    public List<String> kernelKey() {
        return List.of(api.name(), platform, model, architecture, driver);
    }

    /** Whether both are known to be one physical card, perhaps through different APIs or platforms. */
    public boolean sameCardAs(Fingerprint other) {
        if (!pciAddress.isEmpty() && !other.pciAddress.isEmpty()) {
            return pciAddress.equals(other.pciAddress);
        }
        return !uuid.isEmpty() && uuid.equals(other.uuid);
    }

    // A record's own equals and hashCode take the JVM about 20 ms to set up, which every GPU job would pay.
    @Override
    public boolean equals(Object other) {
        return other instanceof Fingerprint same && components().equals(same.components());
    }

    @Override
    public int hashCode() {
        return components().hashCode();
    }

    private List<Object> components() {
        return List.of(api, platform, model, architecture, driver, pciAddress, uuid);
    }

    @Override
    public String toString() {
        return model + " (" + api + (architecture.isEmpty() ? "" : ", " + architecture) + ", driver " + driver
                + (pciAddress.isEmpty() ? "" : ", PCI " + pciAddress) + ")";
    }
}
