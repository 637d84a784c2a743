package dev.baton.engine.device;

import dev.baton.Api;
import dev.baton.device.Assignment;
import dev.baton.device.DeviceInfo;
import dev.baton.device.Fingerprint;
import dev.baton.shims.cuda.CudaDriver;
import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.Listing;
import dev.baton.shims.opencl.ClPlatforms;
import dev.baton.shims.os.SignalGuard;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The devices of this computer. */
public final class Inventory {
    private final Map<DeviceInfo, Gpu> found = new LinkedHashMap<>();

    private final Set<Api> asked = EnumSet.noneOf(Api.class);
    private final List<String> faults = new ArrayList<>();
    private final List<String> notInstalled = new ArrayList<>();

    private Inventory() {}

    /** Asks the drivers of these APIs. */
    public static Inventory of(Collection<Api> apis) {
        Inventory inventory = new Inventory();
        inventory.add(apis);
        return inventory;
    }

    /** Asks those of these APIs that have not been asked yet, and returns why it passed over what it did. */
    List<String> add(Collection<Api> apis) {
        List<String> passedOver = new ArrayList<>();
        for (Api api : apis) {
            if (!asked.add(api)) {
                continue;
            }
            Listing listing = list(api);
            faults.addAll(listing.faults());
            passedOver.addAll(listing.faults());
            if (!listing.absent().isEmpty()) {
                notInstalled.add(listing.absent());
            }
            for (Gpu gpu : listing.devices()) {
                gpu.obstacle().ifPresent(passedOver::add);
                Gpu.Facts facts = gpu.facts();
                Fingerprint fingerprint = new Fingerprint(
                        api,
                        facts.platform(),
                        facts.model(),
                        facts.architecture(),
                        facts.driver(),
                        facts.pciAddress(),
                        facts.uuid());
                found.put(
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
        return passedOver;
    }

    private static Listing list(Api api) {
        SignalGuard signals = SignalGuard.get();
        try {
            return api == Api.OPENCL ? ClPlatforms.list() : CudaDriver.list();
        } finally {
            signals.restore();
        }
    }

    /**
     * The APIs whose devices the device rule needs for this assignment. Numbers without a vendor count across all, and
     * only CUDA can show that an NVIDIA card has no OpenCL.
     */
    public static List<Api> apisFor(Assignment assignment, List<Api> apis) {
        if (assignment instanceof Assignment.ByClient gpu && !gpu.type().isEmpty()) {
            return Stream.of(Api.values())
                    .filter(api ->
                            api == Api.OPENCL ? apis.contains(api) : gpu.type().equals("NVIDIA"))
                    .toList();
        }
        return assignment instanceof Assignment.NoGpu ? List.of(Api.OPENCL) : List.of(Api.values());
    }

    /** Why each platform or device that is installed, but did not answer, is not among {@link #devices}. */
    public List<String> faults() {
        return List.copyOf(faults);
    }

    /** Why each API that seems not to be installed has no devices. */
    public List<String> notInstalled() {
        return List.copyOf(notInstalled);
    }

    /** Why Baton cannot use one of the devices, if it cannot. */
    public Optional<String> obstacle(DeviceInfo device) {
        return gpu(device).obstacle();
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
        } finally {
            SignalGuard.get().restore();
        }
    }

    Gpu gpu(DeviceInfo device) {
        return Objects.requireNonNull(found.get(device));
    }
}
