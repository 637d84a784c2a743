package dev.baton.wrapper.recovery;

import dev.baton.engine.io.Disk;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * One path as it was at some moment.
 *
 * @param modified nanoseconds since 1970
 * @param origin where the same bytes can be had again, starting with one of the prefixes here; empty if nowhere. For a
 *     link it is what the link points to
 */
record FileState(Kind kind, long size, long modified, int mode, String origin) {
    static final FileState ABSENT = new FileState(Kind.ABSENT, 0, 0, 0, "");

    /** A baseline's copy, by its name among the originals. */
    static final String COPY = "copy:";

    /** A copy of a task's own file, by its path in Baton's directory. */
    static final String KEPT = "kept:";

    /** The input in the project directory that the client copied the file from. */
    static final String TWIN = "twin:";

    /** The input zip that held the file. */
    static final String ZIP = "zip:";

    /** No copy, only the CRC-32, which is enough to undo a touch or an append. */
    static final String SUM = "sum:";

    /** The origin of a directory that could not be listed. */
    static final String UNREAD = "unread";

    private static final int TYPE_BITS = 0170000;
    private static final int PIPE_TYPE = 0010000;

    enum Kind {
        ABSENT,
        FILE,
        DIRECTORY,
        LINK,
        PIPE,
        OTHER
    }

    static FileState of(Path path, Platform platform) throws IOException {
        Optional<BasicFileAttributes> attributes = Disk.attributes(path, LinkOption.NOFOLLOW_LINKS);
        if (attributes.isEmpty()) {
            return ABSENT;
        }
        BasicFileAttributes found = attributes.get();
        try {
            if (found.isSymbolicLink()) {
                return new FileState(Kind.LINK, 0, 0, 0, Snapshot.encode(Files.readSymbolicLink(path), platform));
            }
            long modified = found.lastModifiedTime().to(TimeUnit.NANOSECONDS);
            if (found.isRegularFile()) {
                return new FileState(Kind.FILE, found.size(), modified, platform.mode(path), "");
            }
            Kind kind = found.isDirectory() ? Kind.DIRECTORY : isPipe(path) ? Kind.PIPE : Kind.OTHER;
            return new FileState(kind, 0, modified, platform.mode(path), "");
        } catch (NoSuchFileException justDeleted) {
            return ABSENT;
        }
    }

    private static boolean isPipe(Path path) throws IOException {
        return path.getFileSystem().supportedFileAttributeViews().contains("unix")
                && ((Integer) Files.getAttribute(path, "unix:mode") & TYPE_BITS) == PIPE_TYPE;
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

    /** Whether the other has the same contents, as far as kind, size and time tell. */
    boolean matches(FileState other) {
        return switch (kind) {
            case FILE -> other.kind == kind && size == other.size && modified == other.modified;
            case LINK -> other.kind == kind && origin.equals(other.origin);
            // The first release recorded a pipe as OTHER.
            case PIPE, OTHER -> other.kind == Kind.PIPE || other.kind == Kind.OTHER;
            case DIRECTORY, ABSENT -> other.kind == kind;
        };
    }

    /** Whether a copy would be needed to bring it back. */
    boolean lacksOrigin() {
        return (kind == Kind.FILE || kind == Kind.PIPE) && origin.isEmpty();
    }

    /** Copies a file in this state. A pipe has no contents and the JDK cannot make one, so it gets a second name. */
    void copy(Path from, Path to) throws IOException {
        if (kind == Kind.PIPE) {
            Files.createLink(to, from);
        } else {
            Files.copy(from, to, StandardCopyOption.REPLACE_EXISTING);
        }
    }

    boolean hasCopy() {
        return comesFrom(COPY) || comesFrom(KEPT);
    }

    boolean unread() {
        return kind == Kind.DIRECTORY && origin.equals(UNREAD);
    }

    boolean comesFrom(String prefix) {
        return kind != Kind.LINK && origin.startsWith(prefix);
    }

    /** The origin without its prefix. */
    String source() {
        return origin.substring(origin.indexOf(':') + 1);
    }

    FileState from(String newOrigin) {
        return new FileState(kind, size, modified, mode, newOrigin);
    }

    @Override
    public String toString() {
        return kind + " " + size + " " + modified + " " + mode + " " + origin;
    }
}
