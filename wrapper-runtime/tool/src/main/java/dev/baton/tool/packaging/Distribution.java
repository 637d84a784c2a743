package dev.baton.tool.packaging;

import dev.baton.engine.io.Durable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Builds the distribution: a runtime image with {@code bin/baton-wrapper} and {@code bin/baton}. */
public final class Distribution {
    private Distribution() {}

    /** Takes the directory to make, and optionally a Windows JDK to make it for. The build runs this. */
    public static void main(String[] args) throws IOException {
        Path image = Path.of(args[0]).toAbsolutePath();
        Path scratch = image.resolveSibling(image.getFileName() + "-scratch");
        Durable.deleteTree(image);
        Durable.deleteTree(scratch);
        Jdk local = Jdk.at(Path.of(System.getProperty("java.home")));
        Optional<Jdk> windows = args.length > 1 ? Optional.of(Jdk.at(Path.of(args[1]))) : Optional.empty();
        Target target = windows.isPresent() ? Target.WINDOWS_X86_64 : Target.host();
        Parts parts = new Parts(Files.createDirectories(scratch.resolve("parts")));
        List<Path> classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of)
                .toList();
        parts.make(classPath, local, scratch.resolve("module"));
        RuntimeImage runtime = RuntimeImage.of(parts, target, windows, Optional.of(local));
        runtime.linkWrapper(image, scratch.resolve("training"));
        Launcher.WRAPPER.writeInto(image, "baton-wrapper", target, Optional.of(runtime.modules()));
        Launcher.TOOL.writeInto(image, "baton", target, Optional.of(runtime.modules()));
        Files.move(parts.directory(), image.resolve(Parts.IN_IMAGE));
        Durable.deleteTree(scratch);
    }
}
