package dev.baton.wrapper.process;

import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.process.FileState.Kind;
import dev.baton.wrapper.zip.Unzipper;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** Puts the job's files back to a {@link Baseline}. It can be run again if it is cut short. */
final class StartOver {
    private final Slot slot;
    private final Baseline baseline;
    private final Set<String> streams = new HashSet<>();
    private final Map<String, FileState> changed = new TreeMap<>();

    /**
     * Finds what has changed.
     *
     * @param streamNames the logical names of stdout and stderr files, which only grow
     */
    StartOver(Slot slot, Baseline baseline, List<String> streamNames) throws IOException {
        this.slot = slot;
        this.baseline = baseline;
        for (String name : streamNames) {
            streams.add(Baseline.key(slot, name));
        }
        for (Map.Entry<String, FileState> file : baseline.files.entrySet()) {
            FileState was = file.getValue();
            Path path = slot.file(file.getKey());
            // What is seen through a directory that has become a link goes with that link.
            boolean displaced =
                    changed.containsKey(String.valueOf(Path.of(file.getKey()).getParent()));
            // A copy settles it even for a task that kept the file's size and time.
            if (displaced
                    || !was.matches(FileState.of(path))
                    || (was.origin().startsWith(Baseline.COPY)
                            && Files.exists(source(was))
                            && Files.mismatch(source(was), path) >= 0)) {
                changed.put(file.getKey(), was);
            }
        }
    }

    /** A file that has changed and cannot be put back exactly, if there is one. */
    Optional<String> obstacle() throws IOException {
        for (Map.Entry<String, FileState> file : changed.entrySet()) {
            FileState was = file.getValue();
            if (was.kind() == Kind.FILE && !canCutBack(file.getKey(), was) && !canFetch(was)) {
                return Optional.of(file.getKey());
            }
        }
        return Optional.empty();
    }

    private boolean canCutBack(String name, FileState was) throws IOException {
        FileState now = FileState.of(slot.file(name));
        return streams.contains(name) && now.kind() == Kind.FILE && now.size() >= was.size();
    }

    private boolean canFetch(FileState was) throws IOException {
        return !was.origin().isEmpty()
                && Files.exists(source(was))
                && (was.origin().startsWith(Baseline.ZIP) || Files.size(source(was)) == was.size());
    }

    private Path source(FileState was) {
        String name = was.origin().substring(was.origin().indexOf(':') + 1);
        return was.origin().startsWith(Baseline.COPY) ? slot.state("originals").resolve(name) : Path.of(name);
    }

    void run() throws IOException {
        for (String name : Baseline.walk(slot)) {
            FileState was = baseline.files.get(name);
            if (was == null || was.kind() != FileState.of(slot.file(name)).kind()) {
                Durable.deleteTree(slot.file(name));
            }
        }
        Map<Path, List<String>> fromZips = new HashMap<>();
        for (Map.Entry<String, FileState> file : changed.entrySet()) {
            FileState was = file.getValue();
            Path path = slot.file(file.getKey());
            if (was.kind() == Kind.DIRECTORY) {
                Files.createDirectories(path);
            } else if (was.kind() == Kind.LINK) {
                Files.deleteIfExists(path);
                Files.createSymbolicLink(path, Path.of(was.origin()));
            } else if (was.kind() != Kind.FILE) {
                Files.deleteIfExists(path);
            } else if (!canFetch(was)) {
                try (FileChannel channel = FileChannel.open(path, StandardOpenOption.WRITE)) {
                    channel.truncate(was.size());
                }
            } else if (was.origin().startsWith(Baseline.ZIP)) {
                fromZips.computeIfAbsent(source(was), zip -> new ArrayList<>()).add(file.getKey());
            } else {
                Files.copy(source(was), path, StandardCopyOption.REPLACE_EXISTING);
            }
        }
        for (Map.Entry<Path, List<String>> zip : fromZips.entrySet()) {
            try (Unzipper unzipper = new Unzipper(zip.getKey(), slot.directory(), () -> {})) {
                unzipper.extract(zip.getValue());
            }
        }
        restoreAttributes();
    }

    /** Times go back too, so that the baseline still holds if the task has to start over again. */
    private void restoreAttributes() throws IOException {
        for (Map.Entry<String, FileState> file : baseline.files.entrySet()) {
            FileState was = file.getValue();
            Path path = slot.file(file.getKey());
            if (was.kind() == Kind.FILE && changed.containsKey(file.getKey())) {
                Files.setLastModifiedTime(path, FileTime.from(was.modified(), TimeUnit.NANOSECONDS));
            }
            if ((was.kind() == Kind.FILE || was.kind() == Kind.DIRECTORY)
                    && Platform.current().mode(path) != was.mode()) {
                Platform.current().setMode(path, was.mode());
            }
        }
    }
}
