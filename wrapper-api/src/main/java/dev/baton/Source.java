package dev.baton;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The text of a program, and where its {@code #include} files come from.
 *
 * @param name a file name, whose ending gives the language: {@code .cu}, {@code .ptx}, or else OpenCL C
 * @param text the program
 * @param options the compiler's options
 * @param tuning further options, which do not change what the program computes
 * @param includes gives the text of an included file, by its path relative to this one, if there is such a file
 */
public record Source(
        String name, String text, String options, String tuning, Function<String, Optional<String>> includes) {
    /** The most bytes that a source or an included file may have. */
    public static final int MAX_BYTES = 64 << 20;

    /** A program given as text, with no include files. */
    public static Source of(String name, String text) {
        return new Source(name, text, "", "", include -> Optional.empty());
    }

    /** A UTF-8 file, whose include files lie beside it. */
    public static Source file(Path path) {
        return files(String.valueOf(path.getFileName()), path::resolveSibling);
    }

    /** A UTF-8 file that is found by name, as its include files are. {@code job::resolve} finds logical names. */
    public static Source files(String name, Function<String, Path> finder) {
        return load(name, "file", file -> {
            Path path = finder.apply(file);
            return kind(path).filter(BasicFileAttributes::isRegularFile).isPresent()
                    ? Files.newInputStream(path)
                    : null;
        });
    }

    /** Empty only if there is no such file: an error does not mean that it is missing. */
    private static Optional<BasicFileAttributes> kind(Path path) throws IOException {
        try {
            return Optional.of(Files.readAttributes(path, BasicFileAttributes.class));
        } catch (FileSystemException e) {
            Path folder = path.toAbsolutePath().getParent();
            if (e instanceof NoSuchFileException
                    || (folder != null
                            && kind(folder)
                                    .filter(BasicFileAttributes::isDirectory)
                                    .isEmpty())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** A UTF-8 resource, looked for in the calling class's package and then at the root of its class path. */
    public static Source resource(String name) {
        Class<?> caller = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .getCallerClass();
        return load(name, "resource", file -> {
            // Unlike getResourceAsStream, this does not turn a failure to open into "no such resource".
            URL beside = caller.getResource(file);
            URL found = beside != null ? beside : caller.getResource("/" + file);
            return found == null ? null : found.openStream();
        });
    }

    /** The same source with these compiler options, such as {@code -DWIDTH=512}. */
    public Source options(String newOptions) {
        return new Source(name, text, newOptions, tuning, includes);
    }

    /**
     * The same source with further options that only suit it to the device, such as {@code -DGROUP_SIZE=256}. A
     * checkpoint stays valid when they change, so they must change neither the results nor the layout of the state.
     */
    public Source tuning(String newTuning) {
        return new Source(name, text, options, newTuning, includes);
    }

    /** All that the compiler is given: the options, then the tuning. */
    public String allOptions() {
        return tuning.isEmpty() ? options : options + " " + tuning;
    }

    /** The API that the language belongs to. */
    public Api api() {
        return isPtx() || name.toLowerCase(Locale.ROOT).endsWith(".cu") ? Api.CUDA : Api.OPENCL;
    }

    /** Whether this is PTX, which needs no compiler but the driver's. */
    public boolean isPtx() {
        return name.toLowerCase(Locale.ROOT).endsWith(".ptx");
    }

    private interface Opener {
        @Nullable
        InputStream open(String name) throws IOException;
    }

    private static Source load(String name, String kind, Opener opener) {
        String text = read(name, opener)
                .orElseThrow(() -> new BatonException("the kernel source " + kind + " " + name + " is missing"));
        String folder = name.substring(0, name.lastIndexOf('/') + 1);
        return new Source(
                name, text, "", "", include -> read(include.startsWith("/") ? include : folder + include, opener));
    }

    private static Optional<String> read(String name, Opener opener) {
        try (InputStream stream = opener.open(name)) {
            if (stream == null) {
                return Optional.empty();
            }
            byte[] bytes = stream.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new BatonException(name + " is larger than the limit of 64 MiB for a kernel source");
            }
            return Optional.of(new String(bytes, UTF_8));
        } catch (IOException e) {
            throw new BatonException("cannot read " + name + ": " + e, e);
        }
    }
}
