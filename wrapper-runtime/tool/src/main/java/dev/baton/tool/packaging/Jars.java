package dev.baton.tool.packaging;

import dev.baton.BatonException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** Reads and writes jars. */
final class Jars {
    private Jars() {}

    private static ZipFile open(Path jar) throws IOException {
        try {
            return new ZipFile(jar.toFile());
        } catch (ZipException e) {
            throw new BatonException(jar + " is not a jar: " + e.getMessage(), e);
        }
    }

    /** The names of its files. */
    static List<String> names(Path jar) throws IOException {
        try (ZipFile zip = open(jar)) {
            return zip.stream()
                    .filter(entry -> !entry.isDirectory())
                    .map(ZipEntry::getName)
                    .toList();
        }
    }

    /** The packages, with slashes, of the classes among these names. */
    static Set<String> packages(Collection<String> names) {
        Set<String> packages = new TreeSet<>();
        for (String name : names) {
            if (name.endsWith(".class") && !name.endsWith("-info.class")) {
                packages.add(name.substring(0, Math.max(0, name.lastIndexOf('/'))));
            }
        }
        return packages;
    }

    static Map<String, byte[]> read(Path jar, Predicate<String> wanted) throws IOException {
        Map<String, byte[]> files = new TreeMap<>();
        try (ZipFile zip = open(jar)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (!entry.isDirectory() && wanted.test(entry.getName())) {
                    try (InputStream stream = zip.getInputStream(entry)) {
                        files.put(entry.getName(), stream.readAllBytes());
                    }
                }
            }
        }
        return files;
    }

    /** Equal files give equal bytes. Without compression, classes load faster and the archive around them is smaller. */
    static void write(Path jar, Map<String, byte[]> files) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                CRC32 checksum = new CRC32();
                checksum.update(file.getValue());
                ZipEntry header = new ZipEntry(file.getKey());
                header.setTimeLocal(LocalDateTime.of(2020, 1, 1, 0, 0));
                header.setMethod(ZipEntry.STORED);
                header.setSize(file.getValue().length);
                header.setCrc(checksum.getValue());
                zip.putNextEntry(header);
                zip.write(file.getValue());
            }
        }
    }
}
