package dev.baton.tool.ptx;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.Source;
import dev.baton.engine.cache.FlatSource;
import dev.baton.shims.cuda.Nvrtc;
import dev.baton.shims.cuda.Ptx;
import dev.baton.shims.gpu.BuildOptions;
import dev.baton.shims.gpu.GpuException;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compiles OpenCL C to PTX with Clang, and CUDA C with NVRTC. Neither needs a GPU. */
public final class PtxCompiler {
    private static final Pattern UNDEFINED = Pattern.compile("\\.extern\\s+\\.func\\s*(?:\\([^)]*\\))?\\s*([\\w$]+)");

    private PtxCompiler() {}

    /** PTX for a compute capability, such as 75. The compiler's warnings, if it has any, go to the consumer. */
    public static String compile(Source source, int capability, Consumer<String> warnings) throws IOException {
        if (source.isPtx()) {
            throw new BatonException(source.name() + " is PTX already");
        }
        String text = FlatSource.of(source).text();
        Consumer<String> ifAny = log -> {
            if (!log.isBlank()) {
                warnings.accept(log.strip());
            }
        };
        try {
            BuildOptions options = new BuildOptions(source.allOptions());
            if (source.api() == Api.OPENCL) {
                return fromOpenCl(source.name(), text, options, capability, ifAny);
            }
            Nvrtc.Output output = nvrtc(capability).compile(source.name(), text, options, capability, false);
            ifAny.accept(output.warnings());
            return output.ptx();
        } catch (GpuException e) {
            throw new BatonException(String.valueOf(e.getMessage()), e);
        }
    }

    /** The oldest NVRTC that knows the card gives PTX that the most drivers accept. */
    private static Nvrtc nvrtc(int capability) {
        return Stream.of(12, 13)
                .flatMap(major -> Nvrtc.version(major).stream())
                .filter(found -> IntStream.of(found.capabilities()).anyMatch(known -> known == capability))
                .findFirst()
                .orElseThrow(() -> new BatonException(
                        "no NVRTC 12 or 13 that knows sm_" + capability + " is on the library path"));
    }

    private static String fromOpenCl(
            String name, String text, BuildOptions options, int capability, Consumer<String> warnings)
            throws IOException {
        try (Clang clang = new Clang(name, capability, warnings)) {
            CudaEntries entries = new CudaEntries(name, new IrModule(clang.toIr(text, options)));
            String ptx = clang.toPtx(entries.ir());
            List<String> undefined = UNDEFINED
                    .matcher(ptx)
                    .results()
                    .map(found -> Ptx.demangle(found.group(1)))
                    .filter(function -> !function.equals("vprintf"))
                    .distinct()
                    .toList();
            if (!undefined.isEmpty()) {
                throw new BatonException(
                        name + " cannot run on CUDA, where nothing defines " + String.join(", ", undefined));
            }
            return Ptx.withNotes(ptx, entries.kernels());
        }
    }
}
