package dev.baton.tool.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * What every runtime is linked from: Baton and its libraries as one module, their native libraries, and their notices.
 * One module keeps the JDK's desktop modules out, and its classes in the image keep class sharing valid when it is copied.
 */
record Parts(Path directory) {
    static final String MODULE = "dev.baton";
    static final String IN_IMAGE = "lib/baton-parts";

    private static final String DESCRIPTOR = """
            open module dev.baton {
                requires java.logging;
                requires java.xml;
                requires jdk.unsupported;
                exports dev.baton;
                uses dev.baton.spi.JobRuntime;
                provides dev.baton.spi.JobRuntime with dev.baton.engine.job.LinkedRuntime;
            }
            """;

    /** Those of the distribution that is running. */
    static Parts own() {
        Parts parts = new Parts(Path.of(System.getProperty("java.home"), IN_IMAGE));
        if (!Files.exists(parts.jar())) {
            throw new BatonException("packaging needs the whole distribution: run it as bin/baton");
        }
        return parts;
    }

    Path jar() {
        return directory.resolve("baton.jar");
    }

    Path natives(Target target) {
        return directory.resolve(target.toString());
    }

    Path notices() {
        return directory.resolve("THIRD-PARTY-NOTICES.txt");
    }

    /** Whether a jar has nothing but classes that are in the module already. */
    boolean covers(Path other) throws IOException {
        Set<String> packages =
                ModuleFinder.of(jar()).find(MODULE).orElseThrow().descriptor().packages();
        try (java.util.zip.ZipFile zip = new java.util.zip.ZipFile(other.toFile())) {
            List<String> names = zip.stream().map(ZipEntry::getName).toList();
            boolean bindingNatives =
                    names.stream().anyMatch(name -> name.startsWith("lib/") && name.contains("JCudaDriver"));
            return bindingNatives
                    || (names.stream()
                                    .anyMatch(name -> name.startsWith("dev/baton/")
                                            || name.startsWith("org/jocl/")
                                            || name.startsWith("jcuda/"))
                            && names.stream()
                                    .filter(name -> name.endsWith(".class") && name.contains("/"))
                                    .allMatch(name -> packages.contains(name.substring(0, name.lastIndexOf('/'))
                                            .replace('/', '.'))));
        }
    }

    /** Merges a class path. */
    void make(List<Path> classPath, Jdk jdk, Path scratch) throws IOException {
        Map<String, byte[]> entries = new TreeMap<>();
        StringBuilder notices = new StringBuilder(Tools.resource("notices.txt"));
        for (Path element : classPath) {
            if (Files.isDirectory(element)) {
                gather(element, "", entries, notices);
            } else {
                try (FileSystem jar = FileSystems.newFileSystem(element)) {
                    gather(jar.getPath("/"), String.valueOf(element.getFileName()), entries, notices);
                }
            }
        }
        Files.writeString(notices(), notices);
        writeJar(entries, Deflater.NO_COMPRESSION);
        Path descriptor = Files.writeString(Files.createDirectories(scratch).resolve("module-info.java"), DESCRIPTOR);
        jdk.run("javac", "--release", "17", "--patch-module", MODULE + "=" + jar(), "-d", scratch, descriptor);
        entries.put("module-info.class", Files.readAllBytes(scratch.resolve("module-info.class")));
        writeJar(entries, Deflater.BEST_SPEED);
    }

    private void gather(Path root, String origin, Map<String, byte[]> entries, StringBuilder notices)
            throws IOException {
        for (Map.Entry<String, Path> file : Tools.filesBelow(root).entrySet()) {
            String name = file.getKey();
            boolean library =
                    Stream.of(".so", ".dll", ".dylib", ".jnilib", ".a").anyMatch(name::endsWith);
            for (Target target : Target.values()) {
                if (library && target.needs(name)) {
                    Files.copy(
                            file.getValue(),
                            Files.createDirectories(natives(target))
                                    .resolve(name.substring(name.lastIndexOf('/') + 1)));
                }
            }
            if (name.startsWith("META-INF/") && (name.contains("LICENSE") || name.contains("NOTICE"))) {
                notices.append("\n==== ")
                        .append(origin)
                        .append(": ")
                        .append(name)
                        .append(" ====\n\n");
                notices.append(new String(Files.readAllBytes(file.getValue()), UTF_8));
            } else if (!library
                    && !name.equals("module-info.class")
                    && (!name.contains("-INF/") || name.contains("services/dev.baton"))) {
                entries.put(name, Files.readAllBytes(file.getValue()));
            }
        }
    }

    private void writeJar(Map<String, byte[]> entries, int level) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar())))) {
            zip.setLevel(level);
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                ZipEntry header = new ZipEntry(entry.getKey());
                header.setTimeLocal(LocalDateTime.of(2020, 1, 1, 0, 0));
                zip.putNextEntry(header);
                zip.write(entry.getValue());
            }
        }
    }
}
