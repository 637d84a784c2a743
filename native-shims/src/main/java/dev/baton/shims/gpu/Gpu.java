package dev.baton.shims.gpu;

import java.util.HexFormat;
import java.util.Optional;

/** A device that a driver lists. */
public interface Gpu {
    /**
     * What the driver says about a device. Unknown texts are empty.
     *
     * @param index the index among its platform's devices of the same kind
     * @param maxAllocation the most bytes that one buffer can have
     * @param speed compute units times MHz
     */
    record Facts(
            boolean gpu,
            String platform,
            int platformIndex,
            int index,
            String vendor,
            String model,
            String architecture,
            String driver,
            String pciAddress,
            String uuid,
            long memory,
            long maxAllocation,
            long speed) {
        /** The one spelling of a PCI address that all APIs share. */
        public static String pci(int domain, int bus, int device) {
            HexFormat hex = HexFormat.of();
            return hex.toHexDigits((short) domain) + ":" + hex.toHexDigits((byte) bus) + ":"
                    + hex.toHexDigits((byte) device);
        }
    }

    Facts facts();

    /** Why it cannot be opened, although it is listed so that the others keep their numbers. */
    Optional<String> obstacle();

    /** How well a program suits it: the higher the better, and negative if it cannot take it. */
    int suitability(GpuContext.Language language, String text);

    /** Opens it. A CPU device is held to this many cores, where the driver allows. */
    GpuContext open(int cores);
}
