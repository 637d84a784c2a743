package dev.baton.wrapper.zip;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;

/**
 * Unpacks a zip into a directory, and nowhere else. Its links may point anywhere, and nothing is written through one.
 * A zip that is at fault gives a {@link BatonException}. An {@link IOException} is this computer's fault.
 */
public final class Unzipper implements Closeable {
    private static final int BUFFER = 1 << 18;
    private static final int WRITE_BEHIND = 32 * BUFFER;
    private static final int MAX_LINK = 4095;
    private static final int MAX_LINK_HOPS = 40;
    private static final int OWNER_ALL = 0700;
    private static final int OWNER_READS = 0500;
    private static final Set<StandardOpenOption> NEW_FILE =
            EnumSet.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);

    private final ZipReader zip;
    private final Path root;
    private final Platform platform;
    private final Runnable pause;
    private final Map<Path, ZipMember> entries;

    /**
     * Opens a zip and checks every entry's name.
     *
     * @param pause is run between pieces of work, and may wait or throw
     */
    public Unzipper(Path file, Path directory, Platform platform, Runnable pause) throws IOException {
        this.platform = platform;
        this.pause = pause;
        root = directory.toRealPath();
        zip = new ZipReader(file);
        try {
            entries = EntryNames.of(zip.entries(), root, platform);
            if (!platform.hasSymbolicLinks()) {
                replaceLinksByTheirFiles();
            }
        } catch (IOException | BatonException e) {
            zip.close();
            throw e;
        }
    }

    /** A link to one of the zip's files becomes a copy. Any other is unpacked as a file that holds the link's text. */
    private void replaceLinksByTheirFiles() throws IOException {
        Map<Path, ZipMember> copies = new HashMap<>();
        for (Map.Entry<Path, ZipMember> link : entries.entrySet()) {
            Path name = link.getKey();
            ZipMember found = link.getValue();
            for (int hops = 0; found != null && found.isLink() && hops < MAX_LINK_HOPS; hops++) {
                name = name.resolveSibling(linkTarget(found)).normalize();
                found = entries.get(name);
            }
            if (found != null && !found.isDirectory()) {
                copies.put(link.getKey(), found);
            }
        }
        entries.putAll(copies);
    }

    /** The entries' paths, relative to the directory. */
    public Set<Path> entries() {
        return Collections.unmodifiableSet(entries.keySet());
    }

    /** The bytes that the entries say they have. None is allowed to be larger than it says. */
    public long size() {
        double total = 0;
        for (ZipMember entry : entries.values()) {
            total += entry.size();
        }
        return (long) total;
    }

    /** Whether this file is what the entry would unpack to: the same link, or contents of the same size and CRC. */
    public boolean holds(Path name, Path file) throws IOException {
        ZipMember entry = entry(name);
        if (isLink(entry)) {
            return Disk.isSymbolicLink(file) && Files.readSymbolicLink(file).equals(linkTarget(entry));
        } else if (entry.isDirectory() || !Disk.isRegularFile(file) || Files.size(file) != entry.size()) {
            return false;
        }
        try (FileChannel channel = FileChannel.open(file)) {
            return Durable.checksum(channel, entry.size()).getValue()
                    == entry.data().crc();
        }
    }

    /** Unpacks these entries, over any files that are there and into read-only directories too. Nothing is synced. */
    public void extract(Iterable<Path> names) throws IOException {
        Queue<Path> files = new ConcurrentLinkedQueue<>();
        List<Path> links = new ArrayList<>();
        Set<Path> prepared = new HashSet<>();
        // Deepest first, so that no directory is closed before those inside it.
        Map<Path, Integer> modes = new TreeMap<>(Collections.reverseOrder());
        for (Path name : names) {
            ZipMember entry = entry(name);
            Path target = root.resolve(name);
            prepareDirectory(entry.isDirectory() ? target : Durable.directoryOf(target), prepared, modes);
            if (!entry.isDirectory()) {
                (isLink(entry) ? links : files).add(name);
            } else if (hasMode(entry)) {
                // A directory that its owner could not enter would hide its files from the job and from the client.
                modes.put(target, entry.mode() | OWNER_READS);
            }
        }
        try (Workers workers = new Workers(Workers.COUNT)) {
            List<Future<Boolean>> results = new ArrayList<>();
            for (int i = Math.min(Workers.COUNT, files.size()); i > 0; i--) {
                results.add(workers.start(() -> extractAll(files)));
            }
            for (Future<Boolean> result : results) {
                Workers.result(result);
            }
        }
        for (Path name : links) {
            Path target = linkTarget(entry(name));
            clear(name);
            Files.createSymbolicLink(root.resolve(name), target);
        }
        for (Map.Entry<Path, Integer> directory : modes.entrySet()) {
            platform.setMode(directory.getKey(), directory.getValue());
        }
    }

    private ZipMember entry(Path name) {
        return Objects.requireNonNull(entries.get(name), name::toString);
    }

    private boolean isLink(ZipMember entry) {
        return entry.isLink() && platform.hasSymbolicLinks();
    }

    private static boolean hasMode(ZipMember entry) {
        return (entry.mode() & 0777) != 0;
    }

    /** Makes a directory and its parents, or makes them writable and notes the modes to go back to. */
    private void prepareDirectory(Path directory, Set<Path> prepared, Map<Path, Integer> modes) throws IOException {
        if (directory.equals(root) || !prepared.add(directory)) {
            return;
        }
        prepareDirectory(Durable.directoryOf(directory), prepared, modes);
        Optional<BasicFileAttributes> found = Disk.attributes(directory, NOFOLLOW_LINKS);
        if (found.isEmpty()) {
            Files.createDirectory(directory);
        } else if (!found.get().isDirectory() || found.get().isOther()) {
            // Windows reports a junction as a directory that is also something else.
            throw new BatonException("its entries would be written through the "
                    + (found.get().isRegularFile() ? "file " : "link ") + root.relativize(directory));
        } else {
            int mode = platform.mode(directory);
            if ((mode & OWNER_ALL) != OWNER_ALL) {
                modes.put(directory, mode);
                platform.setMode(directory, mode | OWNER_ALL);
            }
        }
    }

    private boolean extractAll(Queue<Path> files) throws IOException {
        try (Decoder decoder = new Decoder(zip, BUFFER)) {
            for (Path name = files.poll(); name != null; name = files.poll()) {
                extractFile(name, decoder);
            }
            return true;
        } finally {
            files.clear();
        }
    }

    private void extractFile(Path name, Decoder decoder) throws IOException {
        ZipMember entry = entry(name);
        Path target = root.resolve(name);
        try (FileChannel out = create(name, target)) {
            decoder.read(entry, (piece, before) -> {
                pause.run();
                long written = before + piece.remaining();
                Durable.write(out, piece);
                if (written % WRITE_BEHIND == 0 || (before > 0 && written == entry.size())) {
                    platform.startWriting(target);
                }
            });
        }
        // The time first: the JDK opens the file to set it, which the mode may not allow.
        platform.setModified(target, entry.modified());
        if (hasMode(entry)) {
            platform.setMode(target, entry.mode());
        }
    }

    /** Makes a new file, which never follows a link. Mostly nothing is in its place, so that is not asked first. */
    private FileChannel create(Path name, Path target) throws IOException {
        try {
            return FileChannel.open(target, NEW_FILE);
        } catch (FileAlreadyExistsException | AccessDeniedException inTheWay) {
            // Windows gives the second for a directory.
            clear(name);
            return FileChannel.open(target, NEW_FILE);
        }
    }

    /** Removes the file or link that is in an entry's place. */
    private void clear(Path name) throws IOException {
        Optional<BasicFileAttributes> found = Disk.attributes(root.resolve(name), NOFOLLOW_LINKS);
        if (found.isPresent() && found.get().isDirectory()) {
            throw new BatonException("its entry " + name + " would replace a directory");
        } else if (found.isPresent()) {
            Durable.delete(root.resolve(name));
        }
    }

    private Path linkTarget(ZipMember link) throws IOException {
        String what = "the link " + link.name();
        if (link.size() <= 0 || link.size() > MAX_LINK) {
            throw new BatonException(what + " is damaged: its target has " + link.size() + " bytes");
        }
        byte[] target = new byte[(int) link.size()];
        try (Decoder decoder = new Decoder(zip, MAX_LINK)) {
            decoder.read(link, (piece, before) -> piece.get(target, (int) before, piece.remaining()));
        }
        return EntryNames.path(target, "the target of " + what, platform);
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
