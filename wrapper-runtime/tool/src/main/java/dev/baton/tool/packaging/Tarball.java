package dev.baton.tool.packaging;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** A runtime for Linux. The same files give the same bytes, so app versions can share one download. */
final class Tarball {
    /** Long ago, so that any later write to an unpacked file shows, even on a computer whose clock is wrong. */
    private static final long TIME = 1_000_000_000_000L;

    private Tarball() {}

    static void write(Path archive, Map<String, Path> files) throws IOException {
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(
                new BufferedOutputStream(new GZIPOutputStream(Files.newOutputStream(archive), 1 << 16), 1 << 16))) {
            for (Map.Entry<String, Path> file : files.entrySet()) {
                TarArchiveEntry entry = new TarArchiveEntry(file.getKey());
                entry.setSize(Files.size(file.getValue()));
                entry.setModTime(TIME);
                entry.setMode(file.getKey().startsWith("bin/") || file.getKey().endsWith("jspawnhelper") ? 0755 : 0644);
                tar.putArchiveEntry(entry);
                Files.copy(file.getValue(), tar);
                tar.closeArchiveEntry();
            }
        }
    }
}
