package dev.baton.tool.deploy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** Reads and writes a running project's files. Text has one character for each byte, so any encoding survives. */
final class ServerFiles {
    private static final String STAGED = ".baton-deploy";

    private ServerFiles() {}

    static String read(Path file) throws IOException {
        return Files.readString(file, ISO_8859_1);
    }

    static Optional<String> readIfPresent(Path file) throws IOException {
        return Disk.exists(file) ? Optional.of(read(file)) : Optional.empty();
    }

    /** Replaces a file in one step. It keeps its owner and mode, since {@code config.xml} holds a password. */
    static void write(Path link, Optional<String> before, String text) throws IOException {
        if (!readIfPresent(link).equals(before)) {
            throw new BatonException(link + " has just been changed by someone else: deploy again");
        }
        Path file = before.isPresent() ? link.toRealPath() : link;
        Path staged = Files.createDirectories(Durable.directoryOf(file)).resolve(STAGED);
        Files.deleteIfExists(staged);
        if (before.isPresent()) {
            Files.copy(file, staged, StandardCopyOption.COPY_ATTRIBUTES);
        } else {
            // The scheduler runs as the web server's user, and ignores a file that it cannot read.
            Platform.current().setMode(Files.createFile(staged), text.startsWith("#!") ? 0755 : 0644);
        }
        sync(Files.writeString(staged, text, ISO_8859_1));
        Durable.rename(staged, file);
    }

    /** Copies an app version under a hidden name first, so that {@code update_versions} never sees half of it. */
    static void copyVersion(Path from, Path to) throws IOException {
        Path staged = to.resolveSibling(STAGED);
        Durable.deleteTree(staged);
        Files.createDirectories(staged);
        for (Path file : Durable.list(from)) {
            sync(Files.copy(file, staged.resolve(String.valueOf(file.getFileName()))));
        }
        Durable.rename(staged, to);
    }

    private static void sync(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.force(true);
        }
    }
}
