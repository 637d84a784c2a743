package dev.baton.engine.device;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.Kernel;
import dev.baton.Program;
import dev.baton.device.DeviceInfo;
import dev.baton.engine.cache.FlatSource;
import dev.baton.engine.io.Log;
import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuModule;
import dev.baton.shims.gpu.Handle;
import dev.baton.shims.gpu.KernelInfo;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** A program's alternative sources, and the compiled form of the one that suits the open device. */
final class GpuProgram implements Program {
    private final DeviceParts parts;
    private final DriverGate gate;
    private final ModuleLoader loader;
    private final Log log;
    private final List<FlatSource> offered;
    private final Map<String, FunctionPool> pools = new HashMap<>();
    private @Nullable GpuModule module;

    GpuProgram(DeviceParts parts, ModuleLoader loader, Log log, List<FlatSource> offered) {
        this.parts = parts;
        gate = parts.gate();
        this.loader = loader;
        this.log = log;
        this.offered = offered;
    }

    /** The APIs of its sources, in their order. */
    List<Api> apis() {
        return offered.stream().map(flat -> flat.source().api()).distinct().toList();
    }

    /** Throws if it is plain, without opening the device, that it can take none of the sources. */
    void checkFits(DeviceInfo device, Gpu gpu) {
        if (usable(gpu).isEmpty()) {
            throw unsupported(
                    device,
                    device.api() == Api.OPENCL
                            ? "it needs OpenCL C"
                            : apis().contains(Api.CUDA)
                                    ? "it needs PTX for its architecture or an older one, or CUDA C and NVRTC 12 or 13"
                                    : "CUDA needs OpenCL C as PTX, from baton package --ptx or baton ptx");
        }
    }

    private GpuException unsupported(DeviceInfo device, String cause) {
        return new GpuException(
                GpuException.Kind.UNSUPPORTED, device.fingerprint() + " can run none of " + this + ": " + cause);
    }

    /** The sources that a device can take, best first. */
    private List<FlatSource> usable(Gpu gpu) {
        ToIntFunction<FlatSource> rank = flat -> gpu.suitability(ModuleLoader.language(flat.source()), flat.text());
        return offered.stream()
                .filter(flat -> rank.applyAsInt(flat) >= 0)
                .sorted(Comparator.comparingInt(rank).reversed())
                .toList();
    }

    GpuModule loadOn(OpenDevice device) {
        if (module != null) {
            return module;
        }
        checkFits(device.info(), device.gpu());
        String cause = "";
        for (FlatSource flat : usable(device.gpu())) {
            try {
                module = loader.load(device, flat);
                return module;
            } catch (GpuException e) {
                if (e.kind() == GpuException.Kind.PROGRAM) {
                    parts.requirements().explainCompile(device, e, log);
                }
                if (e.kind() != GpuException.Kind.UNSUPPORTED) {
                    throw e;
                }
                cause = (flat.source().isPtx() ? "its driver is too old: " : "") + e.getMessage();
            }
        }
        throw unsupported(device.info(), cause);
    }

    /** Forgets all that belongs to a device that is being closed. */
    void unload() {
        pools.values().forEach(FunctionPool::revoke);
        pools.clear();
        module = null;
    }

    FunctionPool pool(String name) {
        FunctionPool pool = pools.get(name);
        if (pool == null) {
            OpenDevice device = parts.open();
            GpuModule loaded = loadOn(device);
            KernelInfo kernel = loaded.kernels().get(name);
            if (kernel == null) {
                throw new BatonException(offered.get(0).source().name() + " has no kernel named " + name + ", only "
                        + loaded.kernels().keySet());
            }
            pool = new FunctionPool(
                    new Signature(name, kernel), () -> loaded.function(name), device, parts.requirements(), log);
            device.pacer().driverMayHaveLoaded();
            pools.put(name, pool);
        }
        return pool;
    }

    @Override
    public Kernel kernel(String name) {
        return gate.quickly(() -> new GpuKernel(gate, this, pool(name).signature()));
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return gate.call(() -> unwrap(loadOn(parts.open()), type));
    }

    <T> T unwrap(Handle part, Class<T> type) {
        return parts.open().unwrap(part, type);
    }

    @Override
    public String toString() {
        return offered.stream().map(flat -> flat.source().name()).toList().toString();
    }
}
