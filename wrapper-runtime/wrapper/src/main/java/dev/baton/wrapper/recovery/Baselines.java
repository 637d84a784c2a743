package dev.baton.wrapper.recovery;

import dev.baton.engine.client.JobInfo;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.zip.Unzipper;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Takes the snapshots that a task starts over from, with a way back to each file wherever one can be had cheaply. */
final class Baselines {
    /** A job on a GPU may well have to start over. Any other rarely does, and must not start later for it. */
    private static final Budget WITH_GPU = new Budget(64 << 20, 2000);

    private static final Budget WITHOUT_GPU = new Budget(1 << 20, 100);

    /** How many baselines a start takes however quick its tasks are; and how many more, for tasks that save their work. */
    private static final int FREE = 4;

    private static final int FREE_FOR_SAVING_TASKS = 16;

    /** Beyond those, the tasks since the last baseline must have run this long, plus a time for each of its files. */
    private static final double EARNED_AFTER_SECONDS = 0.5;

    private static final double SECONDS_PER_FILE = 0.0005;

    private record Budget(long bytes, int files) {}

    private final Slot slot;
    private final Platform platform;
    private final Clock clock;
    private final JobInfo info;
    private final SlotScanner scanner;
    private final SnapshotStore store;
    private final DiskRoom room;
    private int taken;
    private double nextEarned;

    Baselines(
            Slot slot,
            Platform platform,
            Clock clock,
            JobInfo info,
            SlotScanner scanner,
            SnapshotStore store,
            DiskRoom room) {
        this.slot = slot;
        this.platform = platform;
        this.clock = clock;
        this.info = info;
        this.scanner = scanner;
        this.store = store;
        this.room = room;
    }

    /**
     * Whether a task gets a baseline of its own. One for each of many quick tasks would cost tasks times files. A task
     * that has none starts over from the last one, which repeats only those quick tasks.
     */
    boolean due(ProcessSpec task, double runningSeconds) {
        boolean saves = !task.checkpointFile().isEmpty() || task.has(ProcessSpec.Flag.DEVICE_BOUND);
        return taken < (saves ? FREE + FREE_FOR_SAVING_TASKS : FREE) || runningSeconds >= nextEarned;
    }

    /**
     * Takes the baseline of the record's next task.
     *
     * @param copyName starts the names of its copies, and has never been used before
     * @param withCopies false to record the files alone
     */
    Snapshot take(JobRecord record, long copyName, boolean withCopies, double runningSeconds) throws IOException {
        int task = record.tasksDone();
        Snapshot first = task == 0 ? new Snapshot() : read(0);
        Snapshot baseline = scanner.scan(record.baseline() > 0 ? read(record.baseline()) : first);
        baseline.inherit(first);
        for (String zip : task == 0 ? record.zips() : List.<String>of()) {
            try (Unzipper unzipper = new Unzipper(Path.of(zip), slot.directory(), platform, () -> {})) {
                for (Path name : unzipper.entries()) {
                    if (baseline.get(name).kind() == FileState.Kind.FILE) {
                        baseline.files().put(name, baseline.get(name).from(FileState.ZIP + zip));
                    }
                }
            }
        }
        long keptBytes = deleteOtherCopies(List.of(first, baseline));
        long began = clock.epochMillis();
        List<Path> copies = withCopies ? copy(baseline, keptBytes, copyName + "_", task == 0) : List.of();
        store.write(SnapshotStore.baseline(task), baseline, copies, began);
        taken++;
        nextEarned = runningSeconds
                + EARNED_AFTER_SECONDS
                + SECONDS_PER_FILE * baseline.files().size();
        return baseline;
    }

    private Snapshot read(int task) throws IOException {
        return store.read(SnapshotStore.baseline(task)).orElse(new Snapshot());
    }

    /** Returns the size of the copies that stay. */
    private long deleteOtherCopies(List<Snapshot> wanted) throws IOException {
        Map<String, Long> sizes = new HashMap<>();
        for (Snapshot snapshot : wanted) {
            for (FileState file : snapshot.files().values()) {
                if (file.comesFrom(FileState.COPY)) {
                    sizes.put(file.source(), file.size());
                }
            }
        }
        long bytes = 0;
        for (Path copy : Durable.list(store.originals())) {
            Long size = sizes.get(String.valueOf(copy.getFileName()));
            if (size == null) {
                Durable.delete(copy);
            } else {
                bytes += size;
            }
        }
        return bytes;
    }

    /** Copies the smallest files first. Before the first task, a larger one may be a copy of an input. */
    private List<Path> copy(Snapshot baseline, long keptBytes, String prefix, boolean first) throws IOException {
        boolean gpu = info.assignment().gpuNumber().isPresent();
        Budget budget = gpu ? WITH_GPU : WITHOUT_GPU;
        long tenthOfBound = info.initData().diskBound().orElse(Long.MAX_VALUE) / 10;
        long left = Math.min(Math.min(budget.bytes(), tenthOfBound) - keptBytes, room.forCopies(baseline));
        ProjectFiles project = new ProjectFiles(gpu && first ? info.projectDirectory() : Optional.empty());
        List<Path> copies = new ArrayList<>();
        Files.createDirectories(store.originals());
        for (Path name : baseline.lackingOrigin()) {
            FileState state = baseline.get(name);
            left -= state.size();
            String origin = "";
            try {
                if (left >= 0 && copies.size() < budget.files()) {
                    Path copy = store.originals().resolve(prefix + copies.size());
                    state.copy(scanner.path(name), copy);
                    copies.add(copy);
                    origin = FileState.COPY + copy.getFileName();
                } else if (state.kind() == FileState.Kind.FILE) {
                    Optional<Path> twin = project.twinOf(scanner.path(name));
                    origin = twin.isPresent() ? FileState.TWIN + twin.get() : "";
                }
            } catch (AccessDeniedException | NoSuchFileException uncopyable) {
                // A file that may not be read, or that a daemon has just deleted, gets no origin.
            }
            baseline.files().put(name, state.from(origin));
        }
        return copies;
    }
}
