package dev.baton.engine.device;

import dev.baton.Api;
import dev.baton.Source;
import dev.baton.engine.cache.FlatSource;
import dev.baton.engine.cache.KernelCache;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Release;
import dev.baton.engine.io.Text;
import dev.baton.shims.cuda.Nvrtc;
import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuModule;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Gets a source's compiled form from the kernel cache or the compiler. The job runs without the cache if it must. */
final class ModuleLoader {
    /** Raised whenever an entry's meaning changes. */
    private static final String ENTRY_FORMAT = "3";

    private final KernelCache cache;
    private final Watchdog watchdog;
    private final Log log;
    private final Clock clock;

    ModuleLoader(KernelCache cache, Watchdog watchdog, Log log, Clock clock) {
        this.watchdog = watchdog;
        this.cache = cache;
        this.log = log;
        this.clock = clock;
    }

    static GpuContext.Language language(Source source) {
        return source.isPtx()
                ? GpuContext.Language.PTX
                : source.api() == Api.CUDA ? GpuContext.Language.CUDA_C : GpuContext.Language.OPENCL_C;
    }

    GpuModule load(OpenDevice device, FlatSource given) {
        FlatSource flat = ReversedThreads.applyTo(given);
        watchdog.unfamiliar(true);
        Source source = flat.source();
        List<String> key = new ArrayList<>(device.info().fingerprint().kernelKey());
        key.addAll(List.of(Release.VERSION, ENTRY_FORMAT, language(source).name(), source.allOptions(), flat.text()));
        // A file that the compiler finds for itself could change unseen.
        boolean cacheable =
                flat.complete() || (source.api() == Api.CUDA && Nvrtc.HEADERS.containsAll(flat.unresolved()));
        try {
            Optional<KernelCache.Entry> cached = cacheable ? cache.find(key) : Optional.empty();
            if (cached.isPresent()) {
                GpuModule module = device.context()
                        .load(
                                cached.get().binary().array(),
                                source.allOptions(),
                                cached.get().kernels());
                log.line(source.name() + ": from the kernel cache");
                return module;
            }
        } catch (IOException e) {
            log.warning(source.name() + ": the cached code cannot be read: " + Text.cause(e));
        } catch (GpuException e) {
            log.warning(source.name() + ": the driver refused the cached code: " + e.getMessage());
        }
        long began = clock.nanos();
        GpuModule module = device.context().compile(language(source), source.name(), flat.text(), source.allOptions());
        if (!module.warnings().isEmpty()) {
            log.warning(source.name() + " has warnings:\n" + module.warnings());
        }
        if (cacheable) {
            store(key, module, source.name());
        }
        log.line(source.name() + ": compiled in " + (clock.nanos() - began) / 1_000_000 + " ms");
        return module;
    }

    private void store(List<String> key, GpuModule module, String name) {
        try {
            byte[] binary = module.binary();
            if (binary.length > 0) {
                cache.add(key, new KernelCache.Entry(ByteBuffer.wrap(binary), module.kernels()));
            }
        } catch (IOException e) {
            log.warning(name + " was not cached: " + Text.cause(e));
        } catch (GpuException e) {
            log.warning(name + " was not cached: " + e.getMessage());
        }
    }
}
