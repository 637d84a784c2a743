package dev.baton.runtime.device;

import dev.baton.Api;
import dev.baton.Source;
import dev.baton.runtime.cache.FlatSource;
import dev.baton.runtime.cache.KernelCache;
import dev.baton.runtime.io.Log;
import dev.baton.runtime.io.Release;
import dev.baton.runtime.io.Text;
import dev.baton.shims.gpu.GpuContext.Language;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuModule;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Picks the source that suits a device, and gets its compiled form from the cache or the compiler. */
final class Programs {
    private final OpenDevice device;
    private final KernelCache cache;
    private final Log log;

    Programs(OpenDevice device, KernelCache cache, Log log) {
        this.device = device;
        this.cache = cache;
        this.log = log;
    }

    /** The APIs that can run one of these sources, best first. CUDA is OpenCL C's last resort. */
    static List<Api> apis(List<FlatSource> offered, Optional<Api> lastApi) {
        Set<Api> own = new LinkedHashSet<>();
        offered.forEach(flat -> own.add(flat.source().api()));
        Set<Api> apis = new LinkedHashSet<>();
        lastApi.filter(own::contains).ifPresent(apis::add);
        apis.addAll(own);
        apis.add(Api.CUDA);
        return List.copyOf(apis);
    }

    GpuModule load(List<FlatSource> offered) {
        FlatSource flat = pick(offered);
        Source source = flat.source();
        Language language =
                source.isPtx() ? Language.PTX : source.api() == Api.CUDA ? Language.CUDA_C : Language.OPENCL_C;
        List<String> key = new ArrayList<>(device.info().fingerprint().kernelKey());
        key.addAll(List.of(Release.VERSION, language.name(), source.options(), flat.text()));
        Optional<KernelCache.Entry> cached = flat.complete() ? cache.find(key) : Optional.empty();
        if (cached.isPresent()) {
            try {
                GpuModule module = device.context()
                        .load(cached.get().binary().array(), cached.get().kernels());
                log.line(source.name() + ": from the kernel cache");
                return module;
            } catch (GpuException e) {
                log.line(source.name() + ": the driver refused the cached code: " + e.getMessage());
            }
        }
        long began = System.nanoTime();
        GpuModule module = device.context().compile(language, source.name(), flat.text(), source.options());
        byte[] binary = flat.complete() ? module.binary() : new byte[0];
        log.line(source.name() + ": compiled in " + (System.nanoTime() - began) / 1_000_000 + " ms");
        try {
            if (binary.length > 0) {
                cache.add(key, new KernelCache.Entry(ByteBuffer.wrap(binary), module.kernels()));
            }
        } catch (IOException e) {
            log.line(source.name() + " was not cached: " + Text.cause(e));
        }
        return module;
    }

    private FlatSource pick(List<FlatSource> offered) {
        return offered.stream()
                .filter(flat -> flat.source().api() == device.info().api())
                .findFirst()
                .orElse(offered.get(0));
    }
}
