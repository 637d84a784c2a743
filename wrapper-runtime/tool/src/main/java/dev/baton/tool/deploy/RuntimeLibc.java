package dev.baton.tool.deploy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Finds the oldest glibc on which a package's Java runtime starts. */
final class RuntimeLibc {
    private static final String ARCHIVE = "baton-runtime.tar.gz";
    private static final int BUFFER = 1 << 16;
    private static final Pattern NEEDED_TO_START = Pattern.compile("(.*/)?(java|lib(jvm|java|jli|nio|net)\\.so)");
    private static final Pattern SYMBOL_VERSION = Pattern.compile("GLIBC_2\\.(\\d\\d?)");

    private RuntimeLibc() {}

    /** 234 for glibc 2.34; 0 if the runtime is not for Linux. */
    static int of(PackagedApp.Version version) throws IOException {
        Path archive = version.files().get(ARCHIVE);
        int least = 0;
        if (archive != null) {
            try (TarArchiveInputStream tar =
                    new TarArchiveInputStream(new GZIPInputStream(Files.newInputStream(archive), BUFFER))) {
                for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                    if (NEEDED_TO_START.matcher(entry.getName()).matches()) {
                        // A library names the versions that it needs among its first tables.
                        Matcher needed = SYMBOL_VERSION.matcher(new String(tar.readNBytes(1 << 20), ISO_8859_1));
                        while (needed.find()) {
                            least = Math.max(least, 200 + Integer.parseInt(needed.group(1)));
                        }
                    }
                }
            }
        }
        return least;
    }
}
