package dev.baton.engine.io;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** Questions about files. Unlike {@link Files#exists} and its kin, these throw when the system gives no answer. */
public final class Disk {
    private Disk() {}

    /** A file's attributes; empty only if there is no such file. */
    public static Optional<BasicFileAttributes> attributes(Path path, LinkOption... options) throws IOException {
        try {
            return Optional.of(Files.readAttributes(path, BasicFileAttributes.class, options));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (FileSystemException e) {
            // Java has no exception of its own for a path that leads through a plain file.
            Path parent = path.toAbsolutePath().getParent();
            if (parent != null && !isDirectory(parent)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public static boolean exists(Path path, LinkOption... options) throws IOException {
        return attributes(path, options).isPresent();
    }

    public static boolean isDirectory(Path path, LinkOption... options) throws IOException {
        Optional<BasicFileAttributes> found = attributes(path, options);
        return found.isPresent() && found.get().isDirectory();
    }

    public static boolean isRegularFile(Path path, LinkOption... options) throws IOException {
        Optional<BasicFileAttributes> found = attributes(path, options);
        return found.isPresent() && found.get().isRegularFile();
    }

    public static boolean isSymbolicLink(Path path) throws IOException {
        Optional<BasicFileAttributes> found = attributes(path, LinkOption.NOFOLLOW_LINKS);
        return found.isPresent() && found.get().isSymbolicLink();
    }

    /** The bytes of a file, or of all the files below a directory, as a client counts them against a job's disk bound. */
    public static long sizeBelow(Path path) throws IOException {
        long bytes = 0;
        Deque<Path> rest = new ArrayDeque<>();
        rest.add(path);
        while (!rest.isEmpty()) {
            bytes += measure(rest.remove(), rest);
        }
        return bytes;
    }

    /** One step of {@link #sizeBelow}: returns a file's size, or adds a directory's entries to the rest. */
    public static long measure(Path path, Deque<Path> rest) throws IOException {
        try {
            Optional<BasicFileAttributes> found = attributes(path, LinkOption.NOFOLLOW_LINKS);
            if (found.isEmpty() || !found.get().isDirectory()) {
                return found.isEmpty() ? 0 : found.get().size();
            }
            for (Path entry : Durable.list(path)) {
                rest.add(entry);
            }
            return 0;
        } catch (AccessDeniedException | NoSuchFileException uncounted) {
            // The client cannot count what has just gone, or what it may not read, either.
            return 0;
        }
    }
}
