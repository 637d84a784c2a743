package dev.baton.runtime.device;

import dev.baton.Api;
import dev.baton.Source;
import dev.baton.runtime.NativeTools;
import dev.baton.testkit.StandInClient;
import dev.baton.tool.ptx.PtxCompiler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A pretended NVIDIA card: the fault layer over PoCL, the stand-in CUDA driver, or both. See {@code card.h}. */
final class Card {
    static final Path ROOT = Path.of(System.getProperty("baton.root"));
    static final Path C = ROOT.resolve("wrapper-runtime/src/test/c");

    private final Path faults;

    Card(Path directory) throws IOException {
        faults = Files.createDirectories(directory.resolve("faults"));
    }

    static void needNvrtc(int major) {
        NativeTools.need(
                Stream.of(libraryPath().split(":"))
                        .anyMatch(folder -> Files.exists(Path.of(folder, "libnvrtc.so." + major))),
                "NVRTC " + major + " on LD_LIBRARY_PATH");
    }

    private static String libraryPath() {
        return System.getenv().getOrDefault("LD_LIBRARY_PATH", "");
    }

    /** What {@code baton ptx} makes of a source. */
    static String ptx(String name, String text) throws IOException {
        NativeTools.need(NativeTools.installed("clang-19"), "clang-19 and libclc-19");
        return PtxCompiler.compile(Source.of(name, text), 50, System.err::println);
    }

    /** Assigns the card to a job, with drivers for just these APIs. */
    StandInClient assign(StandInClient client, Api... apis) throws Exception {
        boolean opencl = List.of(apis).contains(Api.OPENCL);
        String driver = List.of(apis).contains(Api.CUDA)
                ? NativeTools.build("cuda.c", "libcuda.so.1").getParent() + ":"
                : "";
        client.environment("LD_LIBRARY_PATH", driver + libraryPath());
        return client.environment("CARD_FAULTS", faults.toString())
                .environment(
                        "OPENCL_LAYERS",
                        opencl ? NativeTools.build("faults.c", "faults.so").toString() : "")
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
