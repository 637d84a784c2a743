package dev.baton.gpucheck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.examples.Unpacked;
import dev.baton.testkit.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The PTX that {@code baton ptx} makes, launched through Baton and JCuda and run by the stand-in driver's interpreter,
 * against PoCL's results. The CUDA C kernels check the interpreter itself against NVIDIA's compiler.
 */
class FamiliesIT {
    @TempDir
    Path directory;

    @Test
    void ptxGivesTheResultsOfOpenCl() throws Exception {
        assumeTrue(
                Boolean.parseBoolean(System.getenv("CI"))
                        || (Files.exists(Path.of("/usr/bin/clang-19"))
                                && System.getenv()
                                        .getOrDefault("LD_LIBRARY_PATH", "")
                                        .contains("nvrtc")),
                "this test needs Clang 19 and NVRTC, which scripts/test provides");
        Path c = Unpacked.ROOT.resolve("wrapper-runtime/src/test/c");
        Unpacked.run(
                directory,
                "g++",
                "-shared",
                "-fPIC",
                "-o",
                "libcuda.so.1",
                "-DCARD_RUNS_PTX",
                "-xc",
                c + "/cuda.c",
                "-xc++",
                c + "/ptx.cpp");
        ptx("families.cl", Families.OPTIONS);
        ptx("families.cu", Families.CUDA_OPTIONS);

        Map<String, long[]> opencl =
                Families.run(directory, directory, new Place("PoCL", Map.of(), Map.of(WithPtx.API, "OPENCL")));
        Place standIn = new Place(
                "the stand-in",
                Place.gpu("NVIDIA", 0).initData(),
                Map.of(
                        WithPtx.API,
                        "CUDA",
                        WithPtx.FOLDER,
                        directory.toString(),
                        "LD_LIBRARY_PATH",
                        directory.toString()));
        Map<String, long[]> cuda = Families.run(directory, directory, standIn);

        assertThat(cuda.keySet()).isEqualTo(opencl.keySet()).hasSize(18);
        Map<String, List<String>> wrong = new TreeMap<>();
        opencl.forEach((kernel, results) -> wrong.put(kernel, Families.differences(results, cuda.get(kernel))));
        wrong.values().removeIf(List::isEmpty);
        assertThat(wrong).isEmpty();
        assertThat(cuda.get("vectors")[1]).as("((pair)(3, 5)).x").isEqualTo(3);
        assertThat(cuda.get("language")).as("unfused, then fused").startsWith(1, 0, 1, Float.floatToIntBits(0x1p-24f));

        ptx("operations.cl", "");
        assertThat(Operations.run(directory, standIn)).contains("operations.cl.ptx: compiled", "reduce.ptx: compiled");
    }

    private void ptx(String name, String options) throws IOException {
        Files.writeString(
                directory.resolve(name + ".ptx"),
                Unpacked.run(
                        directory,
                        Unpacked.ROOT + "/wrapper-runtime/target/baton/bin/baton",
                        "ptx",
                        "--sm=50",
                        "--build-options=" + options,
                        Unpacked.ROOT + "/examples/src/test/resources/dev/baton/gpucheck/" + name));
    }
}
