package dev.baton.wrapper.recovery;

import dev.baton.Api;
import dev.baton.device.DeviceInfo;
import dev.baton.device.Fingerprint;
import dev.baton.engine.device.Inventory;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The short-lived process that asks the drivers, so that the wrapper holds no GPU memory and cannot hang in one. */
public final class ProbeMain {
    static final String KIND = "devices";

    private ProbeMain() {}

    /** Takes the file to write, the {@link #name} of a device to try, then the APIs to ask. */
    public static void main(String[] args) throws IOException {
        List<Api> apis = Stream.of(args).skip(2).map(Api::valueOf).toList();
        Inventory inventory = Inventory.of(apis);
        // A driver often goes on listing a card that it can no longer open.
        List<DeviceInfo> devices = inventory.devices().stream()
                .filter(device -> !name(device.fingerprint()).equals(args[1]) || inventory.opens(device))
                .toList();
        Header header = new Header().put("count", devices.size());
        for (int i = 0; i < devices.size(); i++) {
            DeviceInfo device = devices.get(i);
            header.putDevice(i + ".", Optional.of(device.fingerprint()))
                    .put(i + ".gpu", device.gpu())
                    .put(i + ".vendor", device.vendor());
            header.put(i + ".platform-index", device.platformIndex()).put(i + ".index", device.index());
            header.put(i + ".memory", device.memory()).put(i + ".speed", device.speed());
        }
        Durable.publish(Path.of(args[0]), header.encode(KIND));
        Platform.current().exitNow(0);
    }

    /** A word for a device that is safe on any command line. */
    static String name(Fingerprint device) {
        return Text.digest(List.of(device.toString()));
    }

    static List<DeviceInfo> devices(Header header) {
        List<DeviceInfo> devices = new ArrayList<>();
        for (int i = 0; i < header.whole("count"); i++) {
            devices.add(new DeviceInfo(
                    header.device(i + ".").orElseThrow(),
                    Boolean.parseBoolean(header.text(i + ".gpu")),
                    header.text(i + ".vendor"),
                    (int) header.whole(i + ".platform-index"),
                    (int) header.whole(i + ".index"),
                    header.whole(i + ".memory"),
                    header.whole(i + ".speed")));
        }
        return devices;
    }
}
