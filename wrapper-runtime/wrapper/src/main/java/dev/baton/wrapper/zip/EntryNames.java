package dev.baton.wrapper.zip;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.baton.BatonException;
import dev.baton.shims.os.Platform;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gives each entry of a zip the path that it is unpacked to, and refuses those that have none of their own. */
final class EntryNames {
    private static final int MAX_NAME = 255;
    private static final int MAX_PATH = 4000;

    private EntryNames() {}

    /** The entries by their paths relative to the root. Of two with one name the later counts, as in a zip that was added to. */
    static Map<Path, ZipMember> of(List<ZipMember> all, Path root, Platform platform) {
        Map<Path, ZipMember> entries = new LinkedHashMap<>();
        Map<Path, Path> spellings = new HashMap<>();
        int rootLength = platform.nameBytes(root).length;
        for (ZipMember entry : all) {
            Path target = root.resolve(pathOf(entry, rootLength, platform)).normalize();
            if (!target.startsWith(root)) {
                throw new BatonException("the entry " + entry.name() + " would leave the slot");
            } else if (!target.equals(root)) {
                Path name = target.subpath(root.getNameCount(), target.getNameCount());
                ZipMember rival = entries.put(name, entry);
                Path spelling = spellings.put(name, name);
                // Windows takes names that differ in case for one, and has no way to spell bytes that are not text.
                if (rival != null
                        && !(rival.isDirectory() && entry.isDirectory())
                        && (!name.toString().equals(String.valueOf(spelling))
                                || (name.toString().indexOf('\uFFFD') >= 0
                                        && !Arrays.equals(rival.path(), entry.path())))) {
                    throw new BatonException(
                            "the entries " + rival.name() + " and " + entry.name() + " would be one file here");
                }
            }
        }
        for (Path name : entries.keySet()) {
            for (Path parent = name.getParent(); parent != null; parent = parent.getParent()) {
                ZipMember above = entries.get(parent);
                if (above != null && !above.isDirectory()) {
                    throw new BatonException("the entry " + name + " would be written through the "
                            + (above.isLink() ? "link " : "file ") + parent);
                }
            }
        }
        return entries;
    }

    private static Path pathOf(ZipMember entry, int rootLength, Platform platform) {
        byte[] bytes = entry.path();
        if (rootLength + bytes.length > MAX_PATH) {
            throw new BatonException("the name of the entry " + entry.name() + " is too long");
        }
        for (String part : new String(bytes, ISO_8859_1).split("/", -1)) {
            if (part.length() > MAX_NAME) {
                throw new BatonException("the name of the entry " + entry.name() + " is too long");
            }
        }
        return path(bytes, "the entry " + entry.name(), platform);
    }

    /** A name's bytes as a path, if this system allows it. */
    static Path path(byte[] bytes, String owner, Platform platform) {
        try {
            return platform.pathOf(bytes);
        } catch (IllegalArgumentException e) {
            String reason = e instanceof InvalidPathException invalid ? invalid.getReason() : e.getMessage();
            throw new BatonException(owner + " has a name that is not allowed here: " + reason);
        }
    }
}
