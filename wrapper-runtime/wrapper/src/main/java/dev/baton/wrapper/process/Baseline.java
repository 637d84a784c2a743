package dev.baton.wrapper.process;

import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** The job's files as they were when a task first started: in the slot, and behind its links. */
final class Baseline {
    static final String COPY = "copy:";
    static final String TWIN = "twin:";
    static final String ZIP = "zip:";

    private static final String KIND = "baseline";

    /** By path, relative to the slot. A directory comes before what it holds. */
    final Map<String, FileState> files = new TreeMap<>();

    static Optional<Baseline> read(Slot slot, int task) throws IOException {
        return Header.read(file(slot, task), KIND).map(header -> {
            Baseline baseline = new Baseline();
            header.under("").forEach((name, state) -> baseline.files.put(name, FileState.parse(state)));
            return baseline;
        });
    }

    void write(Slot slot, int task) throws IOException {
        Header header = new Header();
        files.forEach(header::put);
        Durable.replace(file(slot, task), header.encode(KIND));
    }

    static Path file(Slot slot, int task) {
        return slot.state(KIND + "-" + task);
    }

    /** The paths in the slot that are the job's own. */
    static List<String> walk(Slot slot) throws IOException {
        List<String> names = new ArrayList<>();
        Deque<Path> directories = new ArrayDeque<>(List.of(slot.directory()));
        while (!directories.isEmpty()) {
            for (Path path : Durable.list(directories.remove())) {
                String name = slot.directory().relativize(path).toString();
                if (!Slot.isBookkeeping(name)) {
                    names.add(name);
                    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
                        directories.add(path);
                    }
                }
            }
        }
        return names;
    }

    /** The key of the file behind a logical name. */
    static String key(Slot slot, String logicalName) throws IOException {
        Path target = slot.target(logicalName).normalize();
        return Objects.equals(target.getRoot(), slot.directory().getRoot())
                ? slot.directory().relativize(target).toString()
                : target.toString();
    }
}
