package dev.baton.tool.rehearsal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.zip.ZipFile;

/** Finds a job's result files, and sums each up in a text that is the same if its contents are. */
final class Results {
    private final Workunit workunit;
    private final Slot slot;
    private final Set<Path> initial;

    /** Notes the files that the slot has before the job starts. */
    Results(Workunit workunit, Slot slot) throws IOException {
        this.workunit = workunit;
        this.slot = slot;
        initial = slotFiles();
    }

    /** A checksum of each declared output; with none declared, of each new file. */
    Map<String, String> checksums() throws IOException {
        Map<String, String> results = new TreeMap<>();
        Set<String> declared = workunit.folder().outputs().keySet();
        for (String name : declared) {
            results.put(name, checksum(slot.resolve(name), name));
        }
        for (Path file : declared.isEmpty() ? slotFiles() : Set.<Path>of()) {
            String name = slot.directory().relativize(file).toString();
            if (!initial.contains(file) && !workunit.isScratch(name)) {
                // Names that are not text can look alike.
                results.merge(name, checksum(file, name), (one, other) -> one + "; " + other);
            }
        }
        return results;
    }

    private static String checksum(Path file, String name) throws IOException {
        if (!Disk.exists(file)) {
            return Rehearsal.MISSING;
        } else if (name.endsWith(".zip")) {
            // A zip holds its files' times, so only their names and contents count. The charset takes any name.
            try (ZipFile zip = new ZipFile(file.toFile(), ISO_8859_1)) {
                return zip.size() + " entries, checksum "
                        + Text.digest(zip.stream()
                                .map(entry -> entry.getName() + " " + entry.getCrc())
                                .sorted()
                                .toList());
            }
        }
        try (FileChannel channel = FileChannel.open(file)) {
            return channel.size() + " bytes, CRC "
                    + Long.toHexString(Durable.checksum(channel, channel.size()).getValue());
        }
    }

    private Set<Path> slotFiles() throws IOException {
        Set<Path> files = new TreeSet<>();
        for (Path entry : Durable.list(slot.directory())) {
            if (!Slot.isBookkeeping(String.valueOf(entry.getFileName()))) {
                addFiles(entry, files);
            }
        }
        return files;
    }

    private static void addFiles(Path path, Set<Path> files) throws IOException {
        if (Disk.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            for (Path entry : Durable.list(path)) {
                addFiles(entry, files);
            }
        } else if (Disk.isRegularFile(path)) {
            files.add(path);
        }
    }
}
