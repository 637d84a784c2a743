package dev.baton.wrapper.zip;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;

/** Makes zips whose names are any bytes, one to a character, and are not marked as UTF-8. */
public final class TestZips {
    public static final int FILE = 0100644;
    public static final int LINK = 0120777;

    /** In place of a mode, for an entry that was made on Windows. */
    public static final int DOS = 0;

    private TestZips() {}

    /** Writes these names, modes and contents in turn. */
    public static Path write(Path file, Object... fields) throws IOException {
        try (var zip = new ZipArchiveOutputStream(file)) {
            zip.setEncoding(ISO_8859_1.name());
            zip.setMethod(ZipEntry.DEFLATED);
            for (int i = 0; i < fields.length; i += 3) {
                var entry = new ZipArchiveEntry((String) fields[i]);
                if ((int) fields[i + 1] != DOS) {
                    entry.setUnixMode((int) fields[i + 1]);
                }
                zip.putArchiveEntry(entry);
                zip.write(((String) fields[i + 2]).getBytes(ISO_8859_1));
                zip.closeArchiveEntry();
            }
        }
        return file;
    }
}
