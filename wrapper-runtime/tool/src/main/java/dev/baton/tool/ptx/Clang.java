package dev.baton.tool.ptx;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.shims.gpu.BuildOptions;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Runs Clang for one program, in a scratch folder of its own: from OpenCL C to LLVM's IR, and from that to PTX. */
final class Clang implements Closeable {
    /** Cards newer than this run its PTX too. */
    private static final int NEWEST_CAPABILITY = 90;

    /** libclc is built for the first. The second gives the linkage and the parameters that CUDA's driver expects. */
    private static final String FOR_OPENCL = "--target=nvptx64-nvidia-nvcl";

    private static final String FOR_CUDA = "--target=nvptx64-nvidia-cuda";

    private static final String PROGRAM = System.getenv().getOrDefault("BATON_CLANG", "clang-19");
    private static final String LIBCLC =
            System.getenv().getOrDefault("BATON_LIBCLC", "/usr/lib/clc/nvptx64--nvidiacl.bc");
    private static final String INSTALL = "OpenCL C needs Clang 19 and libclc 19 to become PTX. On Debian and Ubuntu,"
            + " install clang-19 and libclc-19. BATON_CLANG and BATON_LIBCLC name them if they are elsewhere.";

    private final String name;
    private final int capability;
    private final Consumer<String> warnings;
    private final Path scratch = Files.createTempDirectory("baton-ptx");

    Clang(String name, int capability, Consumer<String> warnings) throws IOException {
        this.name = name;
        this.capability = Math.min(capability, NEWEST_CAPABILITY);
        this.warnings = warnings;
    }

    /** The program before any optimisation, with the built-in functions that it uses linked in. */
    String toIr(String text, BuildOptions options) throws IOException {
        if (!Disk.isRegularFile(Path.of(LIBCLC))) {
            throw new BatonException(LIBCLC + " is missing. " + INSTALL);
        }
        try (InputStream builtIns = Objects.requireNonNull(Clang.class.getResourceAsStream("builtins.cl"))) {
            Files.copy(builtIns, scratch.resolve("builtins.cl"));
        }
        run("builtins.cl", "builtins.bc", List.of("-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"));
        List<String> flags = new ArrayList<>(List.of(("-S -emit-llvm -Xclang -disable-llvm-passes -cl-kernel-arg-info"
                        + " -fdiscard-value-names -cl-std=CL1.2 -D__OPENCL_VERSION__=120 -DBATON_CUDA=1"
                        + " -fgnu-keywords -Wno-linker-warnings -Xclang -cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics")
                .split(" ")));
        for (Path library : List.of(scratch.resolve("builtins.bc"), Path.of(LIBCLC))) {
            flags.addAll(List.of("-Xclang", "-mlink-builtin-bitcode", "-Xclang", library.toString()));
        }
        options.forOpenCl().stream()
                .filter(option -> !option.matches("-cl-(nv-.*|opt-disable)|-O\\d|-g"))
                .forEach(option -> flags.add(BuildOptions.unquoted(option)));
        Files.writeString(scratch.resolve("program.cl"), options.openClPrefix() + text);
        run("program.cl", "program.ll", flags);
        return Files.readString(scratch.resolve("program.ll"));
    }

    String toPtx(String ir) throws IOException {
        Files.writeString(scratch.resolve("entries.ll"), ir);
        run("entries.ll", "program.ptx", List.of("-S", "-Wno-override-module", "-Wno-unused-command-line-argument"));
        return new String(Files.readAllBytes(scratch.resolve("program.ptx")), UTF_8);
    }

    private void run(String input, String output, List<String> flags) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                PROGRAM,
                input.endsWith(".cl") ? FOR_OPENCL : FOR_CUDA,
                "-march=sm_" + capability,
                "-O3",
                "-fno-crash-diagnostics",
                // Any more would let the driver fuse a multiplication and an addition that the source keeps apart.
                "-ffp-contract=on",
                "-nogpulib",
                // Without a CUDA toolkit to match, Clang writes the oldest version of PTX that the card has.
                "--cuda-path=" + scratch));
        command.addAll(flags);
        command.addAll(List.of(
                scratch.resolve(input).toString(), "-o", scratch.resolve(output).toString()));
        Process process;
        try {
            process = new ProcessBuilder(command).redirectErrorStream(true).start();
        } catch (IOException e) {
            throw new BatonException(e.getMessage() + ". " + INSTALL, e);
        }
        String log = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new BatonException(name + " does not compile for CUDA:\n" + log);
        }
        warnings.accept(log);
    }

    @Override
    public void close() throws IOException {
        Durable.deleteTree(scratch);
    }
}
