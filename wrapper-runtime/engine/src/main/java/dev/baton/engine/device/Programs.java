package dev.baton.engine.device;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.Source;
import dev.baton.engine.cache.FlatSource;
import dev.baton.engine.cache.KernelCache;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Release;
import dev.baton.engine.io.Text;
import dev.baton.shims.cuda.Nvrtc;
import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuContext.Language;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuModule;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Picks the source that suits a device, and gets its compiled form from the cache or the compiler. */
public final class Programs {
    private final OpenDevice device;
    private final KernelCache cache;
    private final Log log;

    Programs(OpenDevice device, KernelCache cache, Log log) {
        this.device = device;
        this.cache = cache;
        this.log = log;
    }

    /** Compiles OpenCL C or CUDA C to PTX for a compute capability, such as 75. It needs NVRTC but no GPU. */
    public static String toPtx(Source source, int capability) {
        // The oldest NVRTC that knows the card gives PTX that the most drivers accept.
        Nvrtc nvrtc = Stream.of(12, 13)
                .flatMap(major -> Nvrtc.version(major).stream())
                .filter(found -> IntStream.of(found.capabilities()).anyMatch(known -> known == capability))
                .findFirst()
                .orElseThrow(() -> new BatonException(
                        "no NVRTC 12 or 13 that knows sm_" + capability + " is on the library path"));
        try {
            return nvrtc.compile(
                            language(source),
                            source.name(),
                            FlatSource.of(source).text(),
                            source.options(),
                            capability,
                            false)
                    .ptx();
        } catch (GpuException e) {
            throw new BatonException(String.valueOf(e.getMessage()), e);
        }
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

    /** The sources that a device can take, best first. */
    static List<FlatSource> usable(Gpu gpu, List<FlatSource> offered) {
        ToIntFunction<FlatSource> rank = flat -> gpu.suitability(language(flat.source()), flat.text());
        return offered.stream()
                .filter(flat -> rank.applyAsInt(flat) >= 0)
                .sorted(Comparator.comparingInt(rank).reversed())
                .toList();
    }

    private static Language language(Source source) {
        return source.isPtx() ? Language.PTX : source.api() == Api.CUDA ? Language.CUDA_C : Language.OPENCL_C;
    }

    GpuModule load(List<FlatSource> offered) {
        String cause = device.info().api() == Api.CUDA
                ? "it needs PTX for its architecture or an older one, or NVRTC 12 or 13"
                : "it needs OpenCL C";
        for (FlatSource flat : usable(device.gpu(), offered)) {
            try {
                return load(flat);
            } catch (GpuException e) {
                if (e.kind() != GpuException.Kind.UNSUPPORTED) {
                    throw e;
                }
                cause = "its driver is too old: " + e.getMessage();
            }
        }
        throw new BatonException(device.info().fingerprint() + " can run none of "
                + offered.stream().map(flat -> flat.source().name()).toList() + ": " + cause);
    }

    private GpuModule load(FlatSource flat) {
        Source source = flat.source();
        List<String> key = new ArrayList<>(device.info().fingerprint().kernelKey());
        key.addAll(List.of(Release.VERSION, language(source).name(), source.options(), flat.text()));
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
        GpuModule module = device.context().compile(language(source), source.name(), flat.text(), source.options());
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
}
