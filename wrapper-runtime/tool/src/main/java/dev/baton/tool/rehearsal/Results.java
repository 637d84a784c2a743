package dev.baton.tool.rehearsal;

import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.tool.compare.Rules;
import dev.baton.tool.packaging.AppFile;
import java.io.IOException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Finds a job's result files. */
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

    /** The project's rules for comparing them, which a package has too. */
    Rules rules() throws IOException {
        Path file = workunit.folder().files().stream()
                .filter(own -> own.logicalName().equals(Rules.FILE))
                .map(AppFile::source)
                .findFirst()
                .orElse(slot.resolve(Rules.FILE));
        return Disk.exists(file) ? Rules.read(file) : Rules.EXACT;
    }

    /** Each declared output, written or not; with none declared, each new file. */
    Map<String, Path> files() throws IOException {
        Map<String, Path> results = new TreeMap<>();
        Set<String> declared = workunit.folder().outputs().keySet();
        for (String name : declared) {
            results.put(name, slot.resolve(name));
        }
        for (Path file : declared.isEmpty() ? slotFiles() : Set.<Path>of()) {
            String name = slot.directory().relativize(file).toString();
            if (!initial.contains(file) && !workunit.isScratch(name)) {
                // Names that are not text can look alike.
                results.put(results.containsKey(name) ? name + " " + results.size() : name, file);
            }
        }
        return results;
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
