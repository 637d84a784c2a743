package dev.baton.wrapper.recovery;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.recovery.FileState.Kind;
import dev.baton.wrapper.zip.Unzipper;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/** Puts the job's files back to a {@link Snapshot}, with no process running. It can be done again if it is cut short. */
final class Restoration {
    private static final int OWNERS_RIGHTS = 0700;

    private final SlotScanner scanner;
    private final SnapshotStore store;
    private final Platform platform;
    private final Snapshot target;
    private final Set<Path> streams;

    /** In the slot, and not in the target as this kind of file. */
    private final Set<Path> strangers = new TreeSet<>();

    private final Map<Path, Remedy> remedies = new TreeMap<>();

    /** How a changed path gets back to its state. */
    private enum Remedy {
        /** From its origin; or from its state alone, for a directory, a link or an absent file. */
        REMAKE,
        CUT_BACK,
        NONE
    }

    /**
     * Finds what has changed. Directories that their owner has closed are opened for that.
     *
     * @param streams the stdout and stderr files, which only grow
     */
    Restoration(SlotScanner scanner, SnapshotStore store, Platform platform, Snapshot target, Set<Path> streams)
            throws IOException {
        this.scanner = scanner;
        this.store = store;
        this.platform = platform;
        this.target = target;
        this.streams = streams;
        Snapshot now = survey();
        for (Map.Entry<Path, FileState> file : target.files().entrySet()) {
            Path name = file.getKey();
            FileState found = Snapshot.isOutside(name) ? scanner.state(name) : now.get(name);
            if (!isIntact(name, file.getValue(), found)) {
                remedies.put(name, remedy(name, file.getValue(), found));
            }
        }
    }

    /** The entries of the target's own directories. What lies in a new one goes with it. */
    private Snapshot survey() throws IOException {
        Snapshot now = new Snapshot();
        Deque<Path> directories = new ArrayDeque<>(List.of(Path.of("")));
        while (!directories.isEmpty()) {
            for (Path name : scanner.entries(directories.remove())) {
                FileState found = scanner.state(name);
                FileState wanted = target.get(name);
                now.files().put(name, found);
                if (wanted.kind() != found.kind() && !wanted.matches(found)) {
                    strangers.add(name);
                } else if (found.kind() == Kind.DIRECTORY && !wanted.unread()) {
                    open(scanner.path(name));
                    directories.add(name);
                }
            }
        }
        return now;
    }

    private boolean isIntact(Path name, FileState was, FileState now) throws IOException {
        if (was.unread()) {
            return was.matches(now) && was.modified() == now.modified();
        }
        // A copy settles it even for a task that kept the file's size and time.
        return was.matches(now) && !(hasCopy(was) && was.mode() == now.mode() && !hasBytesOf(name, was));
    }

    private boolean hasCopy(FileState was) throws IOException {
        return was.kind() == Kind.FILE && was.hasCopy() && canFetch(was);
    }

    private boolean hasBytesOf(Path name, FileState was) throws IOException {
        return Files.mismatch(store.source(was), scanner.path(name)) < 0;
    }

    private Remedy remedy(Path name, FileState was, FileState now) throws IOException {
        if (was.kind() != Kind.FILE && was.kind() != Kind.PIPE) {
            return was.unread() ? Remedy.NONE : Remedy.REMAKE;
        } else if (canFetch(was)) {
            return Remedy.REMAKE;
        } else if (was.kind() != Kind.FILE || now.kind() != Kind.FILE || now.size() < was.size()) {
            return was.kind() == Kind.FILE && was.size() == 0 ? Remedy.REMAKE : Remedy.NONE;
        }
        boolean onlyGrown = was.comesFrom(FileState.SUM)
                ? WorkCopier.checksum(scanner.path(name), was.size()).equals(was.source())
                : streams.contains(name) || was.size() == 0;
        return onlyGrown ? Remedy.CUT_BACK : Remedy.NONE;
    }

    private boolean canFetch(FileState was) throws IOException {
        if (was.origin().isEmpty() || was.comesFrom(FileState.SUM)) {
            return false;
        }
        Optional<BasicFileAttributes> source = Disk.attributes(store.source(was));
        return source.isPresent()
                && (was.comesFrom(FileState.ZIP) || source.get().size() == was.size());
    }

    /** The paths of the snapshot that are not as they were. */
    Set<Path> changed() {
        return remedies.keySet();
    }

    /** The files that have changed and cannot be put back exactly. */
    List<Path> obstacles() {
        return remedies.keySet().stream()
                .filter(name -> remedies.get(name) == Remedy.NONE)
                .toList();
    }

    /**
     * Does it, but for the obstacles.
     *
     * @param attic where to move the files that are in the way; empty to delete them
     */
    void run(Optional<Path> attic) throws IOException {
        for (Path name : strangers) {
            if (remedies.get(name) != Remedy.NONE) {
                remove(name, attic);
            }
        }
        Map<Path, List<Path>> fromZips = new HashMap<>();
        for (Map.Entry<Path, Remedy> change : remedies.entrySet()) {
            Path name = change.getKey();
            FileState was = target.get(name);
            if (change.getValue() == Remedy.CUT_BACK) {
                platform.setMode(scanner.path(name), was.mode() | OWNERS_RIGHTS);
                try (FileChannel channel = FileChannel.open(scanner.path(name), StandardOpenOption.WRITE)) {
                    channel.truncate(was.size());
                }
            } else if (change.getValue() == Remedy.REMAKE) {
                remove(name, attic);
                if (was.comesFrom(FileState.ZIP) && canFetch(was)) {
                    fromZips.computeIfAbsent(store.source(was), zip -> new ArrayList<>())
                            .add(name);
                } else {
                    remake(scanner.path(name), was);
                }
            }
        }
        for (Map.Entry<Path, List<Path>> zip : fromZips.entrySet()) {
            try (Unzipper unzipper = new Unzipper(zip.getKey(), scanner.path(Path.of("")), platform, () -> {})) {
                unzipper.extract(zip.getValue());
            } catch (BatonException damaged) {
                // It was unpacked once, so the fault is this computer's. The client checks it and fetches it again.
                throw new IOException(damaged.getMessage(), damaged);
            }
        }
        restoreAttributes();
    }

    private void remake(Path path, FileState was) throws IOException {
        if (was.kind() == Kind.DIRECTORY) {
            Files.createDirectory(path);
        } else if (was.kind() == Kind.LINK) {
            Files.createSymbolicLink(path, Snapshot.decode(was.origin(), platform));
        } else if (canFetch(was)) {
            was.copy(store.source(was), path);
        } else if (was.kind() == Kind.FILE) {
            Files.createFile(path);
        }
    }

    private void remove(Path name, Optional<Path> attic) throws IOException {
        Path path = scanner.path(name);
        if (!Disk.exists(path, LinkOption.NOFOLLOW_LINKS)) {
            return;
        } else if (attic.isEmpty()) {
            delete(path);
            return;
        } else if (Disk.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            open(path);
        }
        Path place = attic.get().resolve(Snapshot.isOutside(name) ? Objects.requireNonNull(name.getFileName()) : name);
        Files.createDirectories(Durable.directoryOf(place));
        Files.move(path, place, StandardCopyOption.REPLACE_EXISTING);
    }

    private void delete(Path path) throws IOException {
        if (Disk.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            open(path);
            for (Path entry : Durable.list(path)) {
                delete(entry);
            }
        }
        Durable.delete(path);
    }

    /** Gives a directory's owner every right, if this process lacks one. */
    private void open(Path directory) throws IOException {
        int mode = platform.mode(directory);
        if ((mode & OWNERS_RIGHTS) != OWNERS_RIGHTS) {
            try {
                platform.setMode(directory, mode | OWNERS_RIGHTS);
            } catch (FileSystemException notTheOwner) {
                if (!Files.isReadable(directory)) {
                    throw notTheOwner;
                }
            }
        }
    }

    /** Times go back too, so that the snapshot still holds afterwards. Directories are closed after what they hold. */
    private void restoreAttributes() throws IOException {
        for (Map.Entry<Path, FileState> file : target.files().descendingMap().entrySet()) {
            FileState was = file.getValue();
            Path path = scanner.path(file.getKey());
            Remedy remedy = remedies.get(file.getKey());
            if (remedy == Remedy.NONE) {
                continue;
            } else if (was.kind() == Kind.FILE && remedy != null) {
                Files.setLastModifiedTime(path, FileTime.from(was.modified(), TimeUnit.NANOSECONDS));
            }
            boolean hasMode = was.kind() == Kind.FILE || was.kind() == Kind.DIRECTORY || was.kind() == Kind.PIPE;
            if (hasMode && platform.mode(path) != was.mode()) {
                platform.setMode(path, was.mode());
            }
        }
    }
}
