package dev.baton.wrapper.recovery;

import dev.baton.shims.os.Platform;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The job's files as they were at one moment: in the slot, and behind its links.
 *
 * @param files by path, relative to the slot. A directory comes before what it holds
 */
record Snapshot(NavigableMap<Path, FileState> files) {
    /** Starts a path that is written as hexadecimal bytes, because they are not text. No real path holds it. */
    private static final String BYTES = "\0";

    Snapshot() {
        this(new TreeMap<>());
    }

    FileState get(Path name) {
        return files.getOrDefault(name, FileState.ABSENT);
    }

    /** Takes the other's way back to each file that has not changed since. */
    void inherit(Snapshot earlier) {
        for (Map.Entry<Path, FileState> file : files.entrySet()) {
            FileState old = earlier.get(file.getKey());
            if (file.getValue().lacksOrigin() && old.matches(file.getValue())) {
                file.setValue(file.getValue().from(old.origin()));
            }
        }
    }

    /** The files that have no way back yet, smallest first. */
    List<Path> lackingOrigin() {
        List<Path> names = new ArrayList<>();
        for (Map.Entry<Path, FileState> file : files.entrySet()) {
            if (file.getValue().lacksOrigin()) {
                names.add(file.getKey());
            }
        }
        // Comparator's own lambdas are not in the class archive, and making one costs each start a millisecond.
        names.sort((one, other) -> Long.compare(get(one).size(), get(other).size()));
        return names;
    }

    /** The bytes that lie in the slot itself. */
    long bytesInSlot() {
        long bytes = 0;
        for (Map.Entry<Path, FileState> file : files.entrySet()) {
            bytes += isOutside(file.getKey()) ? 0 : file.getValue().size();
        }
        return bytes;
    }

    static boolean isOutside(Path name) {
        return name.isAbsolute() || name.startsWith("..");
    }

    static String encode(Path path, Platform platform) {
        String text = path.toString();
        return text.indexOf('\uFFFD') < 0 && text.indexOf('?') < 0
                ? text
                : BYTES + HexFormat.of().formatHex(platform.nameBytes(path));
    }

    static Path decode(String text, Platform platform) {
        return text.startsWith(BYTES) ? platform.pathOf(HexFormat.of().parseHex(text.substring(1))) : Path.of(text);
    }
}
