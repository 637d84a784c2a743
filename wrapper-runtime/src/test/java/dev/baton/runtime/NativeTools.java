package dev.baton.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** The programs that some tests need, and the C libraries that they build. */
public final class NativeTools {
    private static final Path MODULE = Path.of(System.getProperty("baton.root"), "wrapper-runtime");
    private static final Set<String> built = new HashSet<>();

    private NativeTools() {}

    /** Skips the test with a message for want of a tool, except in CI, where it fails. */
    public static void need(boolean present, String tool) {
        String message = "this test needs " + tool;
        assertThat(present || !Boolean.parseBoolean(System.getenv("CI")))
                .as(message)
                .isTrue();
        if (!present) {
            System.err.println("Skipped: " + message);
        }
        assumeTrue(present, message);
    }

    public static boolean installed(String program) {
        return Stream.of(System.getenv("PATH").split(":"))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
    }

    /** Runs a program, which must succeed. */
    public static void run(ProcessBuilder program) throws IOException {
        Process process = program.start();
        String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
        assertThat(process.onExit().join().exitValue()).as(errors).isZero();
    }

    /** Builds a file of {@code src/test/c} into a shared library, once. */
    public static synchronized Path build(String source, String library) throws IOException {
        need(installed("gcc") && Files.exists(Path.of("/usr/include/CL/cl_layer.h")), "gcc with the OpenCL headers");
        Path file =
                Files.createDirectories(MODULE.resolve("target/test-drivers")).resolve(library);
        if (!built.contains(library)) {
            run(new ProcessBuilder("gcc", "-shared", "-fPIC", "-o", file.toString(), source)
                    .directory(MODULE.resolve("src/test/c").toFile()));
            built.add(library);
        }
        return file;
    }
}
