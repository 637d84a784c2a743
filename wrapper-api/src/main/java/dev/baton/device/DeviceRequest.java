package dev.baton.device;

import dev.baton.InitData;
import dev.baton.Version;
import java.util.List;
import java.util.Optional;

/**
 * All that the device rule knows about a start, apart from the devices.
 *
 * @param apiVersion the app version's {@code api_version}, if it is known
 * @param initData {@code init_data.xml}, or {@link InitData#NONE}
 * @param underClient whether a client is attached
 * @param arguments the whole command line
 */
public record DeviceRequest(
        Optional<Version> apiVersion, InitData initData, boolean underClient, List<String> arguments) {
    /** Copies the arguments. */
    public DeviceRequest {
        arguments = List.copyOf(arguments);
    }
}
