package dev.baton.testkit;

import dev.baton.Api;
import dev.baton.device.BoincNumbers;
import dev.baton.device.DeviceInfo;
import dev.baton.device.DeviceRule;
import dev.baton.engine.device.Inventory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Somewhere that a {@link StandInClient} can put a job.
 *
 * @param initData the fields of {@code init_data.xml} that assign it
 * @param environment the variables that select it
 */
public record Place(String name, Map<String, String> initData, Map<String, String> environment) {
    /** No GPU, and whichever OpenCL CPU device there is. */
    public static final Place CPU = new Place("the CPU", Map.of(), Map.of());

    /** A GPU that has the same number in the client and in OpenCL. */
    public static Place gpu(String type, int number) {
        return new Place(type + " GPU " + number, assignment(type, number, number), Map.of());
    }

    /** One of PoCL's CPU drivers, such as {@code basic} or {@code pthread}. Each is another model of device. */
    public static Place pocl(String driver) {
        return new Place("PoCL's " + driver + " device", Map.of(), Map.of("POCL_DEVICES", driver));
    }

    /** This computer's GPUs, then PoCL's two CPU devices if it is installed; with neither, just the CPU. */
    public static List<Place> available() {
        List<DeviceInfo> devices = Inventory.of(List.of(Api.values())).devices();
        List<Place> places = new ArrayList<>();
        List<List<DeviceInfo>> cards = DeviceRule.cards(devices);
        for (int card = 0; card < cards.size(); card++) {
            DeviceInfo first = cards.get(card).get(0);
            if (first.gpu()) {
                int number = BoincNumbers.of(cards, card);
                places.add(new Place(
                        first.fingerprint().model(),
                        assignment(first.type(), number, first.api() == Api.OPENCL ? first.index() : -1),
                        Map.of()));
            }
        }
        if (devices.stream()
                .anyMatch(device ->
                        !device.gpu() && device.fingerprint().platform().startsWith("Portable Computing"))) {
            places.addAll(List.of(pocl("pthread"), pocl("basic")));
        }
        return places.isEmpty() ? List.of(CPU) : places;
    }

    private static Map<String, String> assignment(String type, int number, int openclIndex) {
        return Map.of(
                "gpu_type",
                type,
                "gpu_device_num",
                String.valueOf(number),
                "gpu_opencl_dev_index",
                String.valueOf(openclIndex));
    }
}
