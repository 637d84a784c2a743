package dev.baton.wrapper.recovery;

import dev.baton.JobStopped;
import dev.baton.engine.client.Control;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.DamagedFileException;
import dev.baton.engine.io.Durable;
import dev.baton.wrapper.jobxml.ProcessSpec;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Takes snapshots of a task's work: the files that differ from a baseline are copied, and the rest rely on it. */
final class WorkCopier {
    private static final long CHUNK = 16 << 20;

    private final SlotScanner scanner;
    private final SnapshotStore store;
    private final DiskRoom room;
    private final Control control;
    private final Clock clock;

    WorkCopier(SlotScanner scanner, SnapshotStore store, DiskRoom room, Control control, Clock clock) {
        this.scanner = scanner;
        this.store = store;
        this.room = room;
        this.control = control;
        this.clock = clock;
    }

    /**
     * A task's files as they are now.
     *
     * @param changed those that differ from the baseline: the checkpoint first, and then by size
     * @param bytes their size
     */
    record Survey(Snapshot files, List<Path> changed, long bytes, Optional<Path> checkpoint) {}

    Survey survey(ProcessSpec task, Snapshot baseline) throws IOException {
        Optional<Path> checkpoint =
                task.checkpointFile().isEmpty() ? Optional.empty() : Optional.of(scanner.key(task.checkpointFile()));
        Snapshot now = scanner.scan(baseline);
        if (!task.fractionFile().isEmpty() && !task.fractionFile().equals(task.checkpointFile())) {
            // It changes all the time, and is deleted before each run.
            now.files().remove(scanner.key(task.fractionFile()));
        }
        List<Path> changed = new ArrayList<>();
        long bytes = 0;
        for (Path name : now.lackingOrigin()) {
            boolean saved = checkpoint.isPresent() && name.startsWith(checkpoint.get());
            if (saved || !baseline.get(name).matches(now.get(name))) {
                changed.add(saved ? 0 : changed.size(), name);
                bytes += now.get(name).size();
            }
        }
        return new Survey(now, changed, bytes, checkpoint);
    }

    /** What a snapshot is for. */
    enum Purpose {
        /** To undo a run, which leaves most files alone or adds to them. One that does not fit gets a checksum. */
        UNDO,
        /** To go back to while the task runs on. The checkpoint must fit, and nothing may be rewritten meanwhile. */
        GO_BACK,
        /** To bring back after the files have been deleted. All must fit. */
        SET_ASIDE
    }

    /** Stores the surveyed files as the snapshot with this number. Returns false if they do not serve the purpose. */
    boolean keep(Survey survey, long number, Purpose purpose) throws IOException {
        Snapshot snapshot = survey.files();
        long left = room.forCopies(snapshot);
        long needed = purpose == Purpose.SET_ASIDE
                ? survey.bytes()
                : purpose == Purpose.GO_BACK
                        ? snapshot.get(survey.checkpoint().orElseThrow()).size()
                        : 0;
        if (needed > Math.max(0, left)) {
            return false;
        }
        long began = clock.epochMillis();
        Path directory = Durable.directory(store.keptDirectory(number));
        List<Path> copies = new ArrayList<>();
        for (Path name : survey.changed()) {
            FileState state = snapshot.get(name);
            Path file = scanner.path(name);
            try {
                if (state.size() <= Math.max(0, left)) {
                    Path copy = directory.resolve(String.valueOf(copies.size()));
                    copy(file, state, copy);
                    copies.add(copy);
                    left -= state.size();
                    state = state.from(FileState.KEPT + directory.getFileName() + "/" + copy.getFileName());
                } else {
                    state = state.from(FileState.SUM + checksum(file, state.size()));
                }
            } catch (AccessDeniedException | NoSuchFileException | DamagedFileException uncopyable) {
                // It may not be read, or a running process has just removed it or cut it short.
                if (purpose != Purpose.UNDO) {
                    return false;
                }
            }
            snapshot.files().put(name, state);
        }
        if (purpose == Purpose.GO_BACK && !onlyAppendedTo(survey)) {
            return false;
        }
        store.write(SnapshotStore.kept(number), snapshot, copies, began);
        return true;
    }

    /** Whether the copies are of one moment. Logs may have grown: they were copied up to their size of that moment. */
    private boolean onlyAppendedTo(Survey survey) throws IOException {
        for (Path name : survey.changed()) {
            FileState was = survey.files().get(name);
            FileState now = scanner.state(name);
            if (!was.matches(now)
                    && (now.size() <= was.size() || survey.checkpoint().equals(Optional.of(name)))) {
                return false;
            }
        }
        return true;
    }

    private void copy(Path file, FileState state, Path copy) throws IOException {
        if (state.kind() == FileState.Kind.PIPE) {
            state.copy(file, copy);
            return;
        }
        try (FileChannel from = FileChannel.open(file);
                FileChannel to = Durable.create(copy)) {
            for (long at = 0; at < state.size(); ) {
                if (control.stopping()) {
                    throw new JobStopped("the job was told to stop");
                }
                long moved = from.transferTo(at, Math.min(CHUNK, state.size() - at), to);
                if (moved == 0) {
                    throw new DamagedFileException(file + " has become shorter");
                }
                at += moved;
            }
        }
    }

    /** The CRC-32 of a file's first bytes. */
    static String checksum(Path file, long length) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            return Long.toHexString(
                    length == 0 ? 0 : Durable.checksum(channel, length).getValue());
        }
    }
}
