package dev.baton.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The programs that the scripts unpack into the cache folder, and the variables that make them work from there. */
public final class Unpacked {
    public static final Path ROOT = Path.of(System.getProperty("baton.root"));

    private Unpacked() {}

    /** Runs a program in a folder, and returns its output. It must succeed. */
    public static String run(Path directory, String... command) throws IOException {
        Path output = Files.createTempFile(directory, "output", "");
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(output.toFile())
                .start();
        String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
        assertThat(process.onExit().join().exitValue()).as(errors).isZero();
        return Files.readString(output);
    }

    /** Builds {@code unpacked.c}, for {@code LD_PRELOAD}. */
    static String preload(Path directory) throws IOException {
        run(directory, "gcc", "-shared", "-fPIC", "-o", "unpacked.so", ROOT + "/examples/src/test/c/unpacked.c");
        return directory + "/unpacked.so";
    }

    /** The system's PoCL, then each driver whose folder is named in {@code BATON_DRIVERS}. */
    public static List<Place> drivers(Path directory) throws IOException {
        List<Place> drivers =
                new ArrayList<>(List.of(new Place("pocl", Map.of(), Map.of("OCL_ICD_VENDORS", "pocl.icd"))));
        for (String folder : System.getenv("BATON_DRIVERS").split(":", -1)) {
            String name = Path.of(folder).getFileName().toString();
            Map<String, String> environment =
                    switch (name) {
                        case "pocl-7" -> conda(folder, "/lib/libpocl.so.2");
                        case "intel" -> conda(folder, "/lib/intel-ocl-cpu/libintelocl.so");
                        case "oclgrind" -> oclgrind(folder, "x86_64");
                        case "rusticl" -> rusticl(folder, directory);
                        default -> throw new IllegalArgumentException("no driver is called " + name);
                    };
            drivers.add(new Place(name, Map.of(), environment));
        }
        return drivers;
    }

    /** The JVM would otherwise bring in the system's older C++ library first. */
    private static Map<String, String> conda(String folder, String library) {
        return Map.of("OCL_ICD_VENDORS", folder + library, "LD_PRELOAD", folder + "/lib/libstdc++.so.6");
    }

    static Map<String, String> oclgrind(String folder, String processor) {
        String libraries = folder + "/usr/lib/" + processor + "-linux-gnu";
        return Map.of(
                "OCL_ICD_VENDORS",
                folder + "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
                "LD_LIBRARY_PATH",
                libraries,
                "OCLGRIND_DISABLE_PCH",
                "1");
    }

    private static Map<String, String> rusticl(String folder, Path directory) throws IOException {
        Map<String, String> environment = new HashMap<>(Map.of(
                "OCL_ICD_VENDORS", "libRusticlOpenCL.so.1",
                "LD_LIBRARY_PATH", folder + "/usr/lib/x86_64-linux-gnu",
                "RUSTICL_ENABLE", "llvmpipe",
                "LP_CL", "1"));
        if (Files.exists(Path.of(folder, "usr/lib/clc"))) {
            environment.putAll(Map.of("LD_PRELOAD", preload(directory), "UNPACKED_CLC", folder + "/usr/lib/clc"));
        }
        return environment;
    }
}
