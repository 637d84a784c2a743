package dev.baton.wrapper.recovery;

import dev.baton.engine.client.JobInfo;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.jobxml.ProcessSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Lists the job's own files: all in the slot but the client's and Baton's, and those behind its links. */
final class SlotScanner {
    /** A soft link is its two tags and a path. */
    private static final int SHORTEST_LINK = 24;

    private static final int LONGEST_LINK = 1024;

    /** In a user's own folder these change while a job runs, and are no part of it. */
    private static final Set<String> REPOSITORIES = Set.of(".git", ".hg", ".svn");

    private final Slot slot;
    private final Platform platform;
    private final JobInfo info;
    private final Set<String> named = new LinkedHashSet<>();

    SlotScanner(Slot slot, Platform platform, JobInfo info, JobSpec job) {
        this.slot = slot;
        this.platform = platform;
        this.info = info;
        for (ProcessSpec task : job.processes()) {
            named.addAll(List.of(task.stdout(), task.stderr(), task.checkpointFile(), task.fractionFile()));
        }
        named.remove("");
    }

    /** The files as they are now. Those that have not changed since the earlier snapshot keep their origins. */
    Snapshot scan(Snapshot earlier) throws IOException {
        Snapshot now = walk();
        Set<Path> behindLinks = new HashSet<>();
        for (Path name : earlier.files().keySet()) {
            if (Snapshot.isOutside(name)) {
                behindLinks.add(name);
            }
        }
        for (Map.Entry<Path, FileState> file : now.files().entrySet()) {
            if (!earlier.get(file.getKey()).matches(file.getValue())) {
                addTarget(file.getKey(), file.getValue(), behindLinks);
            }
        }
        for (String name : named) {
            behindLinks.add(key(name));
        }
        // The app version's own files are shared by every job of the project, and no task's to change.
        List<String> shared =
                List.of(info.initData().text("app_file").orElse("").split("\n", -1));
        for (Path name : behindLinks) {
            if (Snapshot.isOutside(name) && !shared.contains(String.valueOf(name.getFileName()))) {
                add(name, now);
            }
        }
        now.inherit(earlier);
        return now;
    }

    /** Adds a file from outside the slot, unless it is a device or a directory. */
    void add(Path name, Snapshot snapshot) throws IOException {
        FileState state = state(name);
        if (state.kind() == FileState.Kind.FILE || state.kind() == FileState.Kind.ABSENT) {
            snapshot.files().put(name, state);
        }
    }

    private void addTarget(Path name, FileState state, Set<Path> targets) throws IOException {
        boolean symbolic = state.kind() == FileState.Kind.LINK;
        boolean small = state.size() >= SHORTEST_LINK && state.size() < LONGEST_LINK;
        if ((!symbolic && !small) || !Snapshot.encode(name, platform).equals(name.toString())) {
            return;
        } else if (!symbolic) {
            try {
                targets.add(key(name.toString()));
            } catch (UncheckedIOException e) {
                // The client's links can always be read, and stay.
                if (!(e.getCause() instanceof AccessDeniedException || e.getCause() instanceof NoSuchFileException)) {
                    throw e;
                }
            }
            return;
        }
        // Other symbolic links, as in a Python environment, lead to the system's files.
        Path target = path(name).resolveSibling(Snapshot.decode(state.origin(), platform));
        Optional<Path> project = info.projectDirectory();
        if (project.isPresent() ? target.normalize().startsWith(project.get().normalize()) : name.getNameCount() == 1) {
            targets.add(relative(target));
        }
    }

    /** The files in the slot alone, with no origins. A directory that may not be read counts as one entry. */
    Snapshot walk() throws IOException {
        Snapshot found = new Snapshot();
        Deque<Path> directories = new ArrayDeque<>();
        list(Path.of(""), found, directories);
        while (!directories.isEmpty()) {
            Path directory = directories.remove();
            try {
                list(directory, found, directories);
            } catch (AccessDeniedException closed) {
                found.files().put(directory, found.get(directory).from(FileState.UNREAD));
            }
        }
        return found;
    }

    private void list(Path directory, Snapshot found, Deque<Path> directories) throws IOException {
        for (Path name : entries(directory)) {
            FileState state = state(name);
            if (state.kind() != FileState.Kind.ABSENT) {
                found.files().put(name, state);
            }
            if (state.kind() == FileState.Kind.DIRECTORY) {
                directories.add(name);
            }
        }
    }

    /** The job's own entries in one directory of the slot. */
    List<Path> entries(Path directory) throws IOException {
        List<Path> names = new ArrayList<>();
        for (Path entry : Durable.list(path(directory))) {
            Path name = directory.resolve(Objects.requireNonNull(entry.getFileName()));
            if (!Slot.isBookkeeping(name.toString())
                    && !(info.standalone() && REPOSITORIES.contains(name.toString()))) {
                names.add(name);
            }
        }
        return names;
    }

    FileState state(Path name) throws IOException {
        return FileState.of(path(name), platform);
    }

    Path path(Path name) {
        return slot.directory().resolve(name);
    }

    /** The name in a snapshot of the file behind a logical name. */
    Path key(String logicalName) throws IOException {
        return relative(slot.target(logicalName));
    }

    private Path relative(Path file) {
        Path target = file.normalize();
        return Objects.equals(target.getRoot(), slot.directory().getRoot())
                ? slot.directory().relativize(target)
                : target;
    }
}
