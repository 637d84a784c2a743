package dev.baton.engine.job;

import dev.baton.engine.client.Slot;
import dev.baton.engine.io.DamagedFileException;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The results that a job has begun to write, numbered in that order, as one small file each. An entry is durable before its result is touched.
 */
final class OutputList {
    private static final String KIND = "output";

    /**
     * One result.
     *
     * @param staged whether it is written beside a file that it replaces only when the job has finished
     * @param uploaded whether the client has been asked to upload it, so that it may no longer be taken back
     */
    record Entry(int number, String name, boolean staged, boolean uploaded) {
        /** Where the result's bytes are until the job has finished. */
        Path file(Slot slot) throws IOException {
            Path target = slot.target(name);
            return staged ? target.resolveSibling(target.getFileName() + Slot.STAGED_ENDING) : target;
        }
    }

    private final Path directory;

    OutputList(Path jobDirectory) {
        directory = jobDirectory.resolve("outputs");
    }

    List<Entry> read() throws IOException {
        List<Entry> entries = new ArrayList<>();
        for (Path file : Durable.list(directory)) {
            String number = String.valueOf(file.getFileName());
            if (number.matches("\\d+")) {
                Header header =
                        Header.read(file, KIND).orElseThrow(() -> new DamagedFileException(file + " is damaged"));
                entries.add(new Entry(
                        Integer.parseInt(number),
                        header.text("name"),
                        Boolean.parseBoolean(header.text("staged")),
                        Boolean.parseBoolean(header.text("uploaded"))));
            }
        }
        return entries;
    }

    void put(Entry entry) throws IOException {
        Header header = new Header()
                .put("name", entry.name())
                .put("staged", entry.staged())
                .put("uploaded", entry.uploaded());
        Durable.replace(Durable.directory(directory).resolve(String.valueOf(entry.number())), header.encode(KIND));
    }

    void remove(Entry entry) throws IOException {
        Durable.delete(directory.resolve(String.valueOf(entry.number())));
    }
}
