package dev.baton.shims.gpu;

import java.util.List;

/**
 * What an API's drivers answered when asked for their devices.
 *
 * @param faults why each platform or device that is installed was passed over
 * @param absent why the API has nothing to ask, if its library or its drivers seem not to be installed; else empty
 */
public record Listing(List<Gpu> devices, List<String> faults, String absent) {
    public static Listing notInstalled(String reason) {
        return new Listing(List.of(), List.of(), reason);
    }

    public static Listing failed(String reason) {
        return new Listing(List.of(), List.of(reason), "");
    }
}
