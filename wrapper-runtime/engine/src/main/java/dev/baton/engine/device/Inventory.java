package dev.baton.engine.device;

import dev.baton.Api;
import dev.baton.device.Assignment;
import dev.baton.device.DeviceInfo;
import dev.baton.device.Fingerprint;
import dev.baton.shims.cuda.CudaDriver;
import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.opencl.ClDevice;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The devices of this computer. */
public final class Inventory {
    private final Map<DeviceInfo, Gpu> found = new LinkedHashMap<>();

    private Inventory() {}

    /** Asks the drivers of these APIs. One that is not installed has no devices. */
    public static Inventory of(Collection<Api> apis) {
        Inventory inventory = new Inventory();
        for (Api api : apis) {
            for (Gpu gpu : api == Api.OPENCL ? ClDevice.list() : CudaDriver.list()) {
                Gpu.Facts facts = gpu.facts();
                Fingerprint fingerprint = new Fingerprint(
                        api,
                        facts.platform(),
                        facts.model(),
                        facts.architecture(),
                        facts.driver(),
                        facts.pciAddress(),
                        facts.uuid());
                inventory.found.put(
                        new DeviceInfo(
                                fingerprint,
                                facts.gpu(),
                                facts.vendor(),
                                facts.platformIndex(),
                                facts.index(),
                                facts.memory(),
                                facts.speed()),
                        gpu);
            }
        }
        return inventory;
    }

    /** The APIs whose devices the device rule needs for this assignment. Numbers without a vendor count across all. */
    public static List<Api> apisFor(Assignment assignment, List<Api> apis) {
        if (assignment instanceof Assignment.ByClient gpu && !gpu.type().isEmpty()) {
            return apis.stream()
                    .filter(api -> api == Api.OPENCL || gpu.type().equals("NVIDIA"))
                    .toList();
        }
        return assignment instanceof Assignment.NoGpu ? List.of(Api.OPENCL) : List.of(Api.values());
    }

    public List<DeviceInfo> devices() {
        return List.copyOf(found.keySet());
    }

    /** Whether one of them gives a context. */
    public boolean opens(DeviceInfo device) {
        try {
            gpu(device).open(1).close();
            return true;
        } catch (GpuException e) {
            return false;
        }
    }

    Gpu gpu(DeviceInfo device) {
        return Objects.requireNonNull(found.get(device));
    }
}
