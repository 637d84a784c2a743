package dev.baton.wrapper.process;

import dev.baton.engine.client.Session;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.zip.Unzipper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Records a {@link Baseline}, with a way back to each file's contents wherever one can be had cheaply. */
final class BaselineTaker {
    private static final long MAX_BUDGET = 64 << 20;

    private final Session session;
    private final Slot slot;
    private final Path copies;

    BaselineTaker(Session session) {
        this.session = session;
        slot = session.slot();
        copies = slot.state("originals");
    }

    /**
     * Takes the baseline of a task, and drops all others but the first task's.
     *
     * @param named the logical names that the task's definition gives
     * @param zips the zips that have just been unpacked, if this is the first task
     */
    void take(int task, List<String> named, List<String> zips) throws IOException {
        Baseline baseline = scan(named);
        Baseline first = task == 0 ? new Baseline() : Baseline.read(slot, 0).orElseGet(Baseline::new);
        inherit(baseline, first);
        inherit(
                baseline,
                task < 2 ? new Baseline() : Baseline.read(slot, task - 1).orElseGet(Baseline::new));
        for (String zip : task == 0 ? zips : List.<String>of()) {
            try (Unzipper unzipper = new Unzipper(Path.of(zip), slot.directory(), () -> {})) {
                for (String name : unzipper.names()) {
                    baseline.files.computeIfPresent(
                            name,
                            (key, state) ->
                                    state.kind() == FileState.Kind.FILE ? state.from(Baseline.ZIP + zip) : state);
                }
            }
        }
        Map<String, Long> kept = new HashMap<>();
        for (Baseline each : List.of(first, baseline)) {
            each.files.values().stream()
                    .filter(state -> state.origin().startsWith(Baseline.COPY))
                    .forEach(state -> kept.put(state.origin(), state.size()));
        }
        for (Path copy : Durable.list(Durable.directory(copies))) {
            if (!kept.containsKey(Baseline.COPY + copy.getFileName())) {
                Files.delete(copy);
            }
        }
        long began = System.currentTimeMillis();
        copyWithin(budget() - kept.values().stream().mapToLong(Long::longValue).sum(), baseline, task);
        Platform.current().syncChanges(List.of(copies), began);
        baseline.write(slot, task);
        if (task > 1) {
            Files.deleteIfExists(Baseline.file(slot, task - 1));
        }
    }

    /** A tenth of the job's disk bound, and at most 64 MiB. */
    private long budget() {
        return Math.min(MAX_BUDGET, session.info().initData().diskBound().orElse(Long.MAX_VALUE) / 10);
    }

    private Baseline scan(List<String> named) throws IOException {
        Baseline baseline = new Baseline();
        List<String> logicalNames = new ArrayList<>(named);
        for (String name : Baseline.walk(slot)) {
            FileState state = FileState.of(slot.file(name));
            baseline.files.put(name, state);
            if (state.kind() == FileState.Kind.LINK || (state.kind() == FileState.Kind.FILE && state.size() < 1024)) {
                logicalNames.add(name);
            }
        }
        // The app version's own files are shared by every job of the project, and no task's to change.
        Set<String> shared = new HashSet<>(
                List.of(session.info().initData().text("app_file").orElse("").split("\n", -1)));
        for (String name : logicalNames) {
            String key = Baseline.key(slot, name);
            if (!baseline.files.containsKey(key)
                    && !Slot.isBookkeeping(key)
                    && !shared.contains(String.valueOf(Path.of(key).getFileName()))) {
                FileState state = FileState.of(slot.file(key));
                if (state.kind() == FileState.Kind.FILE || state.kind() == FileState.Kind.ABSENT) {
                    baseline.files.put(key, state);
                }
            }
        }
        return baseline;
    }

    private static void inherit(Baseline baseline, Baseline earlier) {
        baseline.files.replaceAll((name, state) -> {
            FileState old = earlier.files.get(name);
            return old != null && state.origin().isEmpty() && old.matches(state) ? state.from(old.origin()) : state;
        });
    }

    /** Copies the smallest files first. Before the first task, a larger one may be a copy of an input. */
    private void copyWithin(long budget, Baseline baseline, int task) throws IOException {
        List<Map.Entry<String, FileState>> wanting = baseline.files.entrySet().stream()
                .filter(file -> file.getValue().kind() == FileState.Kind.FILE
                        && file.getValue().origin().isEmpty())
                .sorted(Comparator.comparingLong(file -> file.getValue().size()))
                .toList();
        long left = budget;
        int number = 0;
        for (Map.Entry<String, FileState> file : wanting) {
            Path path = slot.file(file.getKey());
            left -= file.getValue().size();
            if (left >= 0 && Files.isReadable(path)) {
                String name = task + "-" + number++;
                Files.copy(path, copies.resolve(name), StandardCopyOption.REPLACE_EXISTING);
                file.setValue(file.getValue().from(Baseline.COPY + name));
            } else if (task == 0) {
                Optional<Path> twin = Zips.twin(session, path);
                file.setValue(file.getValue().from(twin.isPresent() ? Baseline.TWIN + twin.get() : ""));
            }
        }
    }
}
