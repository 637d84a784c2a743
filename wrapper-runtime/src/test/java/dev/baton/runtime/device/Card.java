package dev.baton.runtime.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.Api;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A pretended NVIDIA card: the fault layer over PoCL, the stand-in CUDA driver, or both. See {@code card.h}. */
final class Card {
    static final Path ROOT = Path.of(System.getProperty("baton.root"));
    static final Path C = ROOT.resolve("wrapper-runtime/src/test/c");
    private static final Path BUILT = ROOT.resolve("wrapper-runtime/target/test-drivers");
    private static final Set<String> built = new HashSet<>();

    private final Path faults;

    Card(Path directory) throws IOException {
        faults = Files.createDirectories(directory.resolve("faults"));
    }

    /** Skips the test for want of a tool, except in CI. */
    static void need(boolean present, String tool) {
        assertThat(present || !Boolean.parseBoolean(System.getenv("CI")))
                .as(tool + " is needed")
                .isTrue();
        assumeTrue(present, tool + " is not installed");
    }

    static void needNvrtc(int major) {
        need(
                Stream.of(libraryPath().split(":"))
                        .anyMatch(folder -> Files.exists(Path.of(folder, "libnvrtc.so." + major))),
                "NVRTC " + major + " on LD_LIBRARY_PATH");
    }

    private static String libraryPath() {
        return System.getenv().getOrDefault("LD_LIBRARY_PATH", "");
    }

    /** Runs a program that must succeed. */
    static void run(ProcessBuilder program) throws Exception {
        Process process = program.start();
        String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(errors).isZero();
    }

    private static synchronized Path build(String source, String library) throws Exception {
        need(
                Files.exists(Path.of("/usr/bin/gcc")) && Files.exists(Path.of("/usr/include/CL/cl_layer.h")),
                "gcc with the OpenCL headers");
        Path file = Files.createDirectories(BUILT).resolve(library);
        if (!built.contains(library)) {
            run(new ProcessBuilder(
                    "gcc",
                    "-shared",
                    "-fPIC",
                    "-o",
                    file.toString(),
                    C.resolve(source).toString()));
            built.add(library);
        }
        return file;
    }

    /** Assigns the card to a job, with drivers for just these APIs. */
    StandInClient assign(StandInClient client, Api... apis) throws Exception {
        boolean opencl = List.of(apis).contains(Api.OPENCL);
        if (List.of(apis).contains(Api.CUDA)) {
            client.environment(
                    "LD_LIBRARY_PATH", build("cuda.c", "libcuda.so.1").getParent() + ":" + libraryPath());
        }
        return client.environment("CARD_FAULTS", faults.toString())
                .environment(
                        "OPENCL_LAYERS", opencl ? build("faults.c", "faults.so").toString() : "")
                .environment(
                        "OCL_ICD_VENDORS",
                        opencl ? "pocl.icd" : faults.resolve("none.icd").toString())
                .environment("POCL_DEVICES", "basic")
                .set("gpu_type", "NVIDIA")
                .set("gpu_device_num", 0)
                .set("gpu_opencl_dev_index", opencl ? 0 : -1);
    }

    void inject(String fault) throws IOException {
        Files.createFile(faults.resolve(fault));
    }

    void heal(String fault) throws IOException {
        Files.delete(faults.resolve(fault));
    }
}
