package dev.baton.shims.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.LongByReference;
import com.sun.jna.ptr.PointerByReference;
import dev.baton.shims.gpu.BuildOptions;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.KernelInfo;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** NVIDIA's run-time compiler, version 12 or 13. It needs no GPU. JCuda's own binding is tied to one version. */
public final class Nvrtc {
    /**
     * A compiled program.
     *
     * @param cubin machine code, if it was asked for and NVRTC knows the card; else no bytes
     */
    public record Output(String ptx, ByteBuffer cubin, String warnings) {}

    /** The headers that a program may include although NVRTC has none. {@code standard.h} stands for them all. */
    public static final List<String> HEADERS = List.of(
            ("assert.h cassert cfloat climits cmath cstddef cstdint cstdio cstdlib cstring cuda.h cuda_runtime.h"
                            + " cuda_runtime_api.h device_functions.h device_launch_parameters.h float.h inttypes.h"
                            + " limits.h math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h vector_types.h")
                    .split(" "));

    private static final int OUT_OF_MEMORY = 1;
    private static final int INVALID_OPTION = 5;
    private static final int COMPILATION = 6;

    private final NativeLibrary library;

    private Nvrtc(NativeLibrary library) {
        this.library = library;
    }

    /** The given major version, if it loads from the library path. Few computers have it, so that is no fault. */
    public static Optional<Nvrtc> version(int major) {
        try {
            return Optional.of(new Nvrtc(NativeLibrary.getInstance(
                    com.sun.jna.Platform.isWindows() ? "nvrtc64_" + major + "0_0" : "libnvrtc.so." + major)));
        } catch (UnsatisfiedLinkError notInstalled) {
            return Optional.empty();
        }
    }

    /** The newest that the driver can run the code of, and that has not dropped the card, as 13 did all before sm_75. */
    static Optional<Nvrtc> find(int driverMajor, int capability) {
        return Stream.of(13, 12)
                .filter(major -> major <= driverMajor)
                .flatMap(major -> version(major).stream())
                .filter(found -> IntStream.of(found.capabilities()).anyMatch(known -> known <= capability))
                .findFirst();
    }

    /** The compute capabilities that it compiles for. */
    public int[] capabilities() {
        int[] count = new int[1];
        call("nvrtcGetNumSupportedArchs", (Object) count);
        int[] known = new int[count[0]];
        call("nvrtcGetSupportedArchs", (Object) known);
        return known;
    }

    /** Compiles CUDA C for a compute capability, or else the nearest below it. The PTX has notes on the types. */
    public Output compile(String name, String text, BuildOptions given, int capability, boolean machineCode) {
        int known = IntStream.of(capabilities())
                .filter(each -> each <= capability)
                .max()
                .orElseThrow();
        boolean exact = machineCode && known == capability;
        try (Compilation program = new Compilation(name, text)) {
            if (!program.compile(given, (exact ? "sm_" : "compute_") + known)) {
                throw new GpuException(
                        GpuException.Kind.PROGRAM, name + " does not compile for CUDA:\n" + program.text("ProgramLog"));
            }
            String ptx = program.text("PTX") + "\n";
            List<KernelInfo> typed = withTypes(name, text, given, known, Ptx.kernels(ptx));
            return new Output(
                    Ptx.withNotes(ptx, typed),
                    ByteBuffer.wrap(exact ? fetch("CUBIN", program.handle.getValue()) : new byte[0]),
                    // That an architecture is old is no news to one who chose it for old cards.
                    program.text("ProgramLog").replaceFirst("nvrtc: warning: Architectures prior to.*\\s*", ""));
        }
    }

    /** The kernels that C++ can name from outside: not overloads or templates, which keep the types that PTX has. */
    private List<KernelInfo> withTypes(
            String name, String text, BuildOptions given, int capability, Map<String, KernelInfo> kernels) {
        List<KernelInfo> typed = new ArrayList<>();
        try (Compilation probe = new Compilation(name, text + CudaTypes.templates())) {
            kernels.keySet()
                    .forEach(kernel ->
                            call("nvrtcAddNameExpression", probe.handle.getValue(), CudaTypes.expression(kernel)));
            if (probe.compile(given, "compute_" + capability)) {
                kernels.forEach((kernel, info) -> {
                    PointerByReference mangled = new PointerByReference();
                    call("nvrtcGetLoweredName", probe.handle.getValue(), CudaTypes.expression(kernel), mangled);
                    typed.add(CudaTypes.resolve(info, mangled.getValue().getString(0)));
                });
            } else if (kernels.size() > 1) {
                kernels.forEach(
                        (kernel, info) -> typed.addAll(withTypes(name, text, given, capability, Map.of(kernel, info))));
            }
        }
        return typed;
    }

    /** An {@code nvrtcProgram}. */
    private final class Compilation implements AutoCloseable {
        final PointerByReference handle = new PointerByReference();

        Compilation(String name, String text) {
            call(
                    "nvrtcCreateProgram",
                    handle,
                    (text + "\0").getBytes(UTF_8),
                    name,
                    HEADERS.size(),
                    Collections.nCopies(HEADERS.size(), standardHeader()).toArray(new String[0]),
                    HEADERS.toArray(new String[0]));
        }

        /** Whether the program and its options are right. */
        boolean compile(BuildOptions given, String architecture) {
            List<String> all = new ArrayList<>(given.forNvrtc());
            all.add("-arch=" + architecture);
            int code = library.getFunction("nvrtcCompileProgram")
                    .invokeInt(new Object[] {handle.getValue(), all.size(), all.toArray(new String[0])});
            check(code == COMPILATION || code == INVALID_OPTION ? 0 : code, "nvrtcCompileProgram");
            return code == 0;
        }

        String text(String what) {
            return new String(fetch(what, handle.getValue()), UTF_8).trim();
        }

        @Override
        public void close() {
            call("nvrtcDestroyProgram", handle);
        }
    }

    private static String standardHeader() {
        try (InputStream stream = Objects.requireNonNull(Nvrtc.class.getResourceAsStream("standard.h"))) {
            return new String(stream.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private byte[] fetch(String what, Pointer program) {
        LongByReference size = new LongByReference();
        call("nvrtcGet" + what + "Size", program, size);
        byte[] bytes = new byte[(int) size.getValue()];
        call("nvrtcGet" + what, program, bytes);
        return bytes;
    }

    private void call(String function, @Nullable Object... arguments) {
        check(library.getFunction(function).invokeInt(arguments), function);
    }

    private void check(int code, String function) {
        if (code != 0) {
            String name = library.getFunction("nvrtcGetErrorString").invokeString(new Object[] {code}, false);
            throw new GpuException(
                    code == OUT_OF_MEMORY ? GpuException.Kind.OUT_OF_MEMORY : GpuException.Kind.UNSUPPORTED,
                    function + " failed with " + name);
        }
    }
}
