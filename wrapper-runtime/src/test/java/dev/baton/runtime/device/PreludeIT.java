package dev.baton.runtime.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.baton.Api;
import dev.baton.Baton;
import dev.baton.ElementType;
import dev.baton.Kernel;
import dev.baton.Program;
import dev.baton.Source;
import dev.baton.engine.cache.FlatSource;
import dev.baton.runtime.NativeTools;
import dev.baton.shims.cuda.Nvrtc;
import dev.baton.shims.cuda.Prelude;
import dev.baton.shims.cuda.Ptx;
import dev.baton.shims.gpu.GpuContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** OpenCL C as CUDA C: it compiles with the real NVRTC, and on the host it computes what PoCL does. */
class PreludeIT extends CardHarness {
    private static final List<String> KERNELS = List.of("spaces", "atomics", "integers", "maths", "vectors");
    private static final int RESULTS = 16 * 64;

    private static Source subset() {
        return Source.resource("subset.cl").options("-D SEVEN=7L");
    }

    private static Nvrtc nvrtc(int major) {
        Card.needNvrtc(major);
        return Nvrtc.version(major).orElseThrow();
    }

    private static String compile(Nvrtc nvrtc, Source source, int capability) {
        return nvrtc.compile(
                        GpuContext.Language.OPENCL_C,
                        source.name(),
                        FlatSource.of(source).text(),
                        source.options(),
                        capability,
                        true)
                .ptx();
    }

    @ParameterizedTest
    @CsvSource({"12, 50", "13, 120"})
    void everyExampleAndSampleCompiles(int major, int capability) throws IOException {
        Nvrtc nvrtc = nvrtc(major);
        List<Source> sources = new ArrayList<>(List.of(subset()));
        for (String folder : List.of("examples/src/main", "job-samples")) {
            try (Stream<Path> files = Files.walk(Card.ROOT.resolve(folder))) {
                files.filter(file -> file.toString().endsWith(".cl"))
                        .map(Source::file)
                        .forEach(sources::add);
            }
        }
        assertThat(sources).extracting(Source::name).contains("nbody.cl", "heat.cl");
        for (Source source : sources) {
            List<String> declared = Pattern.compile("(?m)^(?:__)?kernel.* void (\\w+)\\(")
                    .matcher(source.text())
                    .results()
                    .map(match -> match.group(1))
                    .toList();
            assertThat(Ptx.kernels(compile(nvrtc, source, capability)).keySet())
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(declared);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"popcount((uchar) *p)", "((int4)(*p)).xy.x", "((int4)((int2)(1), 2, 3)).x", "(int2)(*p) < 1"})
    void whatIsBeyondTheSubsetIsAnErrorAtItsOwnLine(String expression) {
        Nvrtc nvrtc = nvrtc(12);
        Source source =
                Source.of("k.cl", "kernel void k(global int *p,\n local int *q) {\n*p = " + expression + ";\n}");
        assertThatThrownBy(() -> compile(nvrtc, source, 75)).hasMessageContaining("k.cl(3): error");
    }

    public static void main(String[] args) {
        Baton.run(args, job -> {
            Program program = job.device().compile(subset());
            for (String name : KERNELS) {
                var out = job.device().array(ElementType.DOUBLE, RESULTS);
                Kernel kernel = program.kernel(name).over(16).groups(8).set(0, out);
                if (name.equals("spaces")) {
                    kernel.set(1, new Kernel.Local(ElementType.INT, 8)).set(2, new Kernel.Local(ElementType.LONG, 8));
                }
                kernel.launch();
                job.output(name).write(out);
            }
        });
    }

    @Test
    void theSubsetMeansWhatItDoesInOpenCl() throws Exception {
        NativeTools.need(Files.exists(Path.of("/usr/bin/g++")), "g++");
        var opencl = app(PreludeIT.class, "subset", Api.OPENCL).start();
        Files.writeString(
                directory.resolve("host.cpp"),
                Prelude.translate(FlatSource.of(subset()).text(), List.of("-DSEVEN=7L"))
                                .replace("extern __shared__", "")
                                .replace("baton_shared[]", "baton_shared[1024]")
                        + "int main() { run(spaces, baton_local{}, baton_local{{0, 1}});"
                        + " run(atomics); run(integers); run(maths); run(vectors); }");
        NativeTools.run(new ProcessBuilder(
                        "g++", "-std=c++17", "-w", "-pthread", "-include", Card.C + "/host_cuda.h", "host.cpp")
                .directory(directory.toFile()));
        Path output = directory.resolve("host.bin");
        NativeTools.run(new ProcessBuilder(directory + "/a.out").redirectOutput(output.toFile()));
        DoubleBuffer found = doubles(output);
        opencl.awaitSuccess();
        for (String kernel : KERNELS) {
            DoubleBuffer expected = doubles(opencl.slot().resolve(kernel));
            double tolerance = kernel.equals("maths") || kernel.equals("vectors") ? 1e-5 : 0;
            for (int i = 0; i < RESULTS; i++) {
                assertThat(found.get())
                        .as("%s, item %d, result %d", kernel, i / 64, i % 64)
                        .isCloseTo(expected.get(i), within(tolerance * (1 + Math.abs(expected.get(i)))));
            }
        }
    }

    private static DoubleBuffer doubles(Path file) throws IOException {
        return ByteBuffer.wrap(Files.readAllBytes(file))
                .order(ByteOrder.LITTLE_ENDIAN)
                .asDoubleBuffer();
    }
}
