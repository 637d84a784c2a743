package dev.baton.runtime.wrapper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.testkit.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** A computer with two GPUs, which {@code two_gpus.c} makes of PoCL's CPU devices. */
record TwoGpus(String first, String second, String driver) {
    static final TwoGpus DIFFERENT = new TwoGpus("Kestrel", "Osprey", "1.0");
    static final TwoGpus SWAPPED = new TwoGpus("Osprey", "Kestrel", "1.0");
    static final TwoGpus ALIKE = new TwoGpus("Kestrel", "Kestrel", "1.0");
    static final TwoGpus UPDATED = new TwoGpus("Kestrel", "Osprey", "2.0");

    private static final Path MODULE = Path.of(System.getProperty("baton.root"), "wrapper-runtime");
    private static Path layer;

    Map<String, String> environment() throws IOException {
        return Map.of(
                "OPENCL_LAYERS",
                layer().toString(),
                "OCL_ICD_VENDORS",
                "pocl.icd",
                "POCL_DEVICES",
                "basic pthread",
                "TEST_GPU_0",
                first,
                "TEST_GPU_1",
                second,
                "TEST_GPU_DRIVER",
                driver);
    }

    Place gpu(int number) throws IOException {
        return new Place("GPU " + number, Place.gpu("ATI", number).initData(), environment());
    }

    private static synchronized Path layer() throws IOException {
        require(installed("cc") && Files.exists(Path.of("/usr/include/CL/cl_layer.h")), "cc and the OpenCL headers");
        if (layer == null) {
            Path library = MODULE.resolve("target/libtwo_gpus.so");
            Process cc = new ProcessBuilder("cc", "-shared", "-fPIC", "-o", library.toString(), "src/test/c/two_gpus.c")
                    .directory(MODULE.toFile())
                    .redirectErrorStream(true)
                    .start();
            String said = new String(cc.getInputStream().readAllBytes(), UTF_8);
            assertThat(cc.onExit().join().exitValue()).as(said).isZero();
            layer = library;
        }
        return layer;
    }

    static boolean installed(String program) {
        return Stream.of(System.getenv("PATH").split(":"))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
    }

    /** Skips the test with a message, except in CI, where it fails. */
    static void require(boolean present, String what) {
        String message = "this test needs " + what;
        assertThat(present || !"true".equals(System.getenv("CI"))).as(message).isTrue();
        if (!present) {
            System.err.println("Skipped: " + message);
        }
        assumeTrue(present, message);
    }
}
