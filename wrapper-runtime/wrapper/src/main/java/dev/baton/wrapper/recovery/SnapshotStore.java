package dev.baton.wrapper.recovery;

import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Where snapshots and their copies lie in Baton's directory. Any of them may be deleted at any time, to make room:
 * whoever restores a snapshot first checks that it still can be.
 */
final class SnapshotStore {
    /** The snapshot of the files as a run with no client left them. */
    static final String LEFT = "left";

    private static final String KIND = "baseline";
    private static final String BASELINE = "baseline-";
    private static final String KEPT = "kept-";

    private final Slot slot;
    private final Platform platform;

    SnapshotStore(Slot slot, Platform platform) {
        this.slot = slot;
        this.platform = platform;
    }

    /** The name of the snapshot from before a task's first start. */
    static String baseline(int task) {
        return BASELINE + task;
    }

    /** The name of a snapshot of a task's work. It shares a directory with its copies. */
    static String kept(long number) {
        return KEPT + number + "/files";
    }

    Path keptDirectory(long number) {
        return slot.state(KEPT + number);
    }

    /** The directory of the baselines' copies. */
    Path originals() {
        return slot.state("originals");
    }

    /** The file that holds the bytes of a file with an origin. */
    Path source(FileState file) {
        if (file.comesFrom(FileState.COPY)) {
            return originals().resolve(file.source());
        }
        return file.comesFrom(FileState.KEPT) ? slot.state(file.source()) : Path.of(file.source());
    }

    /** Empty if it is missing or damaged. */
    Optional<Snapshot> read(String name) throws IOException {
        Optional<Header> header = Header.read(slot.state(name), KIND);
        if (header.isEmpty()) {
            return Optional.empty();
        }
        Snapshot snapshot = new Snapshot();
        for (Map.Entry<String, String> file : header.get().under("").entrySet()) {
            snapshot.files().put(Snapshot.decode(file.getKey(), platform), FileState.parse(file.getValue()));
        }
        return Optional.of(snapshot);
    }

    /** Writes a snapshot durably. Its new copies are made durable first. */
    void write(String name, Snapshot snapshot, List<Path> newCopies, long copiedSinceMillis) throws IOException {
        if (!newCopies.isEmpty()) {
            platform.syncChanges(List.of(Durable.directoryOf(newCopies.get(0))), copiedSinceMillis);
        }
        write(name, snapshot);
    }

    void write(String name, Snapshot snapshot) throws IOException {
        Header header = new Header();
        for (Map.Entry<Path, FileState> file : snapshot.files().entrySet()) {
            header.put(Snapshot.encode(file.getKey(), platform), file.getValue());
        }
        Durable.directory(Durable.directoryOf(slot.state(name)));
        Durable.replace(slot.state(name), header.encode(KIND));
    }

    /** The names of all baselines and snapshots of work. */
    List<String> names() throws IOException {
        List<String> names = new ArrayList<>();
        for (Path file : Durable.list(slot.file(Slot.STATE))) {
            String name = String.valueOf(file.getFileName());
            if (name.startsWith(BASELINE) || name.startsWith(KEPT)) {
                names.add(name.startsWith(KEPT) ? name + "/files" : name);
            }
        }
        return names;
    }

    /** Deletes the snapshots that a record has no use for. The first baseline always stays. */
    void deleteUnused(JobRecord record) throws IOException {
        Set<String> used = new HashSet<>(List.of(baseline(0), baseline(record.baseline()), record.restoring()));
        for (TaskRecord.Kept kept : record.task().kept()) {
            used.add(kept(kept.number()));
        }
        for (String name : names()) {
            if (!used.contains(name)) {
                delete(name);
            }
        }
    }

    void delete(String name) throws IOException {
        Durable.deleteTree(name.startsWith(KEPT) ? Durable.directoryOf(slot.state(name)) : slot.state(name));
    }

    /** Deletes every snapshot and every copy. */
    void deleteAll() throws IOException {
        for (String name : names()) {
            delete(name);
        }
        Durable.deleteTree(originals());
    }
}
