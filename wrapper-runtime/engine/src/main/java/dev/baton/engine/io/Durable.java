package dev.baton.engine.io;

import dev.baton.shims.os.NativeBlock;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.CRC32;

/** Files that are whole or absent, even after a power cut. */
public final class Durable {
    /** Writes a file's contents. */
    @FunctionalInterface
    public interface Writer {
        void write(FileChannel channel) throws IOException;
    }

    private Durable() {}

    /** Writes beside the file, syncs, and renames into place. A failure leaves what was there. */
    public static void replace(Path file, Writer writer) throws IOException {
        Path directory = directoryOf(file);
        Path temporary = directory.resolve(file.getFileName() + ".baton-tmp");
        try {
            try (FileChannel channel = create(temporary)) {
                writer.write(channel);
                channel.force(true);
            }
            rename(temporary, file);
        } finally {
            Files.deleteIfExists(temporary);
        }
        Platform.current().syncDirectory(directory);
    }

    public static void replace(Path file, byte[] bytes) throws IOException {
        replace(file, channel -> write(channel, ByteBuffer.wrap(bytes)));
    }

    /** Replaces a file with a copy of another's contents. */
    public static void copy(Path from, Path to) throws IOException {
        replace(to, channel -> Files.copy(from, Channels.newOutputStream(channel)));
    }

    /** Makes a file's name, or its absence, survive a power cut. */
    public static void syncDirectoryOf(Path file) throws IOException {
        Platform.current().syncDirectory(directoryOf(file));
    }

    /** Replaces a file whole but does not sync it: for files that only matter while the computer stays on. */
    public static void publish(Path file, byte[] bytes) throws IOException {
        Path temporary = file.resolveSibling(file.getFileName() + ".baton-tmp");
        Files.write(temporary, bytes);
        rename(temporary, file);
    }

    /** Makes a directory, and its missing parents, so that they survive a power cut. */
    public static Path directory(Path directory) throws IOException {
        if (!Disk.isDirectory(directory)) {
            Path parent = directory(directoryOf(directory));
            try {
                Files.createDirectory(directory);
            } catch (FileAlreadyExistsException e) {
                // Another thread or job may just have made it.
                if (!Disk.isDirectory(directory)) {
                    throw e;
                }
            }
            Platform.current().syncDirectory(parent);
        }
        return directory;
    }

    /** An operation on a file. */
    @FunctionalInterface
    public interface Attempt<T> {
        T run() throws IOException;
    }

    /** Tries again for a few seconds while the file is refused, as it is while a virus scanner holds it. */
    public static <T> T patiently(Attempt<T> attempt) throws IOException {
        for (long millis = 5; ; millis *= 2) {
            try {
                return attempt.run();
            } catch (FileSystemException e) {
                if (e instanceof NoSuchFileException || millis > 2000) {
                    throw e;
                }
                LockSupport.parkNanos(millis * 1_000_000);
            }
        }
    }

    /** Renames a file in one step, over any that is there. */
    public static void rename(Path from, Path to) throws IOException {
        patiently(() -> {
            Platform.current().replace(from, to);
            return to;
        });
    }

    public static void delete(Path file) throws IOException {
        patiently(() -> Files.deleteIfExists(file));
    }

    public static FileChannel create(Path file) throws IOException {
        return FileChannel.open(
                file, StandardOpenOption.CREATE, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING);
    }

    public static void write(FileChannel channel, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            channel.write(bytes);
        }
    }

    /** Fills the buffer from a place in the file, and flips it. */
    public static ByteBuffer read(FileChannel channel, long position, ByteBuffer into) throws IOException {
        while (into.hasRemaining()) {
            if (channel.read(into, position + into.position()) < 0) {
                throw new DamagedFileException("the file ends early");
            }
        }
        return into.flip();
    }

    /** The CRC-32 of a file's first bytes, ready to take more. */
    public static CRC32 checksum(FileChannel channel, long length) throws IOException {
        CRC32 crc = new CRC32();
        try (NativeBlock block = new NativeBlock((int) Math.min(length, 1 << 20))) {
            for (long at = 0; at < length; at += 1 << 20) {
                crc.update(read(channel, at, block.buffer().limit((int) Math.min(1 << 20, length - at))));
            }
        }
        return crc;
    }

    public static Path directoryOf(Path file) {
        return Objects.requireNonNull(file.toAbsolutePath().getParent());
    }

    /** A directory's entries in order of name; none if it is missing. */
    public static List<Path> list(Path directory) throws IOException {
        List<Path> entries = new ArrayList<>();
        if (Disk.isDirectory(directory)) {
            try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory)) {
                for (Path entry : stream) {
                    entries.add(entry);
                }
            } catch (DirectoryIteratorException e) {
                throw e.getCause();
            }
        }
        Collections.sort(entries);
        return entries;
    }

    /** Deletes a file or a whole directory, if it exists. Links are not followed. */
    public static void deleteTree(Path path) throws IOException {
        if (Disk.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            if (!Files.isWritable(path)) {
                Platform.current().setMode(path, 0700);
            }
            for (Path entry : list(path)) {
                deleteTree(entry);
            }
        }
        delete(path);
    }

    /** Copies a file or a whole directory, with modes, times and links as they are. */
    public static void copyTree(Path from, Path to) throws IOException {
        if (Disk.isDirectory(from, LinkOption.NOFOLLOW_LINKS)) {
            Files.createDirectories(to);
            for (Path entry : list(from)) {
                copyTree(entry, to.resolve(String.valueOf(entry.getFileName())));
            }
        } else {
            Files.copy(
                    from,
                    to,
                    StandardCopyOption.COPY_ATTRIBUTES,
                    StandardCopyOption.REPLACE_EXISTING,
                    LinkOption.NOFOLLOW_LINKS);
        }
    }
}
