package dev.baton.wrapper.process;

import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.TimeUnit;

/**
 * One path as it was at some moment.
 *
 * @param origin where the same bytes can be had again; for a link, what it points to; empty if nowhere
 */
record FileState(Kind kind, long size, long modified, int mode, String origin) {
    enum Kind {
        ABSENT,
        FILE,
        DIRECTORY,
        LINK,
        OTHER
    }

    static FileState of(Path path) throws IOException {
        try {
            BasicFileAttributes found =
                    Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            if (found.isSymbolicLink()) {
                return new FileState(
                        Kind.LINK, 0, 0, 0, Files.readSymbolicLink(path).toString());
            }
            int mode = Platform.current().mode(path);
            return found.isRegularFile()
                    ? new FileState(
                            Kind.FILE, found.size(), found.lastModifiedTime().to(TimeUnit.NANOSECONDS), mode, "")
                    : new FileState(found.isDirectory() ? Kind.DIRECTORY : Kind.OTHER, 0, 0, mode, "");
        } catch (FileSystemException e) {
            // Also when a directory on the way has become a file.
            return new FileState(Kind.ABSENT, 0, 0, 0, "");
        }
    }

    static FileState parse(String text) {
        String[] words = text.split(" ", 5);
        return new FileState(
                Kind.valueOf(words[0]),
                Long.parseLong(words[1]),
                Long.parseLong(words[2]),
                Integer.parseInt(words[3]),
                words[4]);
    }

    /** Whether the contents are the same, as far as kind, size and time tell. */
    boolean matches(FileState other) {
        return kind == other.kind
                && size == other.size
                && modified == other.modified
                && (kind != Kind.LINK || origin.equals(other.origin));
    }

    FileState from(String newOrigin) {
        return new FileState(kind, size, modified, mode, newOrigin);
    }

    @Override
    public String toString() {
        return kind + " " + size + " " + modified + " " + mode + " " + origin;
    }
}
