package dev.baton.shims.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.LongByReference;
import com.sun.jna.ptr.PointerByReference;
import dev.baton.shims.gpu.GpuContext.Language;
import dev.baton.shims.gpu.GpuException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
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
    public record Output(String ptx, ByteBuffer cubin) {}

    private final NativeLibrary library;

    private Nvrtc(NativeLibrary library) {
        this.library = library;
    }

    /** The given major version, if it is on the library path. */
    public static Optional<Nvrtc> version(int major) {
        return CudaDriver.library("libnvrtc.so." + major, "nvrtc64_" + major + "0_0")
                .map(Nvrtc::new);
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

    /** Compiles CUDA C, or OpenCL C through the prelude, for a compute capability or else the nearest below it. */
    public Output compile(
            Language language, String name, String text, String options, int capability, boolean machineCode) {
        int known = IntStream.of(capabilities())
                .filter(each -> each <= capability)
                .max()
                .orElseThrow();
        List<String> given = Stream.of(
                        options.replaceAll("(^|\\s)-([DI]) +", " -$2").split("\\s+"))
                .filter(word -> !word.isEmpty())
                .toList();
        boolean opencl = language == Language.OPENCL_C;
        boolean exact = machineCode && known == capability;
        List<String> all = new ArrayList<>(
                opencl
                        ? Prelude.options(given)
                        : given.stream()
                                .filter(word -> !word.startsWith("-cl-"))
                                .toList());
        all.add((exact ? "-arch=sm_" : "-arch=compute_") + known);
        PointerByReference handle = new PointerByReference();
        call(
                "nvrtcCreateProgram",
                handle,
                ((opencl ? Prelude.translate(text, given) : text) + "\0").getBytes(UTF_8),
                name,
                0,
                null,
                null);
        Pointer program = handle.getValue();
        try {
            if (library.getFunction("nvrtcCompileProgram")
                            .invokeInt(new Object[] {program, all.size(), all.toArray(new String[0])})
                    != 0) {
                throw new GpuException(
                        GpuException.Kind.PROGRAM,
                        name + " does not compile for CUDA:\n"
                                + new String(fetch("ProgramLog", program), UTF_8).trim());
            }
            return new Output(
                    new String(fetch("PTX", program), UTF_8).trim() + "\n",
                    ByteBuffer.wrap(exact ? fetch("CUBIN", program) : new byte[0]));
        } finally {
            call("nvrtcDestroyProgram", handle);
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
        int code = library.getFunction(function).invokeInt(arguments);
        if (code != 0) {
            String name = library.getFunction("nvrtcGetErrorString").invokeString(new Object[] {code}, false);
            throw new GpuException(GpuException.Kind.PROGRAM, function + " failed with " + name);
        }
    }
}
