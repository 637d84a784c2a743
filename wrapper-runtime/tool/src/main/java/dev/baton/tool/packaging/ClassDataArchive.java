package dev.baton.tool.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPOutputStream;

/**
 * The classes of a start, parsed and ready to be mapped. A package has only their names, and its launcher makes the
 * archive: that is a fifth of the download, it holds the paths of jars, and a JVM never writes the same one twice.
 */
final class ClassDataArchive {
    private ClassDataArchive() {}

    static Path java(Path image) {
        return image.resolve("bin").resolve(Platform.current().programName("java"));
    }

    /** What makes a JVM of that feature version write the archive for a launcher, but for the list and the class path. */
    static List<String> options(Launcher launcher, int feature) {
        // Later JVMs can use objects that G1 has archived, whatever their own collector.
        List<String> options = new ArrayList<>(
                List.of("-Xshare:dump", "-Xmx128m", feature > 17 ? "-XX:+UseG1GC" : "-XX:+UseSerialGC"));
        if (feature >= 22 && launcher.classPath().isEmpty()) {
            options.addAll(List.of("-m", RuntimeComponents.MODULE + "/" + launcher.mainClass()));
        }
        return options;
    }

    /** Makes the archives of the distribution's own image. */
    static void dump(Path image, RuntimeComponents components) throws IOException {
        for (Training.Job job : Training.Job.of(Launcher.Kind.WRAPPER)) {
            List<Object> command = new ArrayList<>(List.of(
                    java(image),
                    "-XX:SharedClassListFile=" + components.classesOf(job),
                    "-XX:SharedArchiveFile=" + image.resolve(pathFor(job, Target.host()))));
            command.addAll(options(Launcher.WRAPPER, Runtime.version().feature()));
            Subprocess.run(command.toArray());
        }
    }

    /** Its path in an image. A JVM looks for {@code classes.jsa} by itself. */
    static String pathFor(Training.Job job, Target target) {
        return (target.windows() ? "bin" : "lib") + "/server/" + (job == Training.Job.PLAIN ? "plain" : "classes")
                + ".jsa";
    }

    /** Writes the list that a launcher on Linux makes its archives from, with gzip. Returns how many lines each takes. */
    static Map<String, Integer> writeList(
            Path file, RuntimeComponents components, Path image, Launcher launcher, int feature) throws IOException {
        boolean trainedOnIt = feature == Runtime.version().feature();
        Set<String> lines = new LinkedHashSet<>();
        if (!trainedOnIt || launcher.kind() == Launcher.Kind.APP) {
            // The JDK's own choice of what most programs load.
            lines.addAll(Files.readAllLines(image.resolve("lib/classlist")));
        }
        Map<String, Integer> archives = new LinkedHashMap<>();
        for (Training.Job job : Training.Job.of(launcher.kind())) {
            for (String line : Files.readAllLines(components.classesOf(job))) {
                // A JVM passes over a class or a lambda that it lacks, but other lines differ between versions.
                if (trainedOnIt || line.matches("([^@]|@lambda-proxy |@lambda-form-invoker ).*")) {
                    lines.add(line);
                }
            }
            archives.put(pathFor(job, Target.LINUX_X86_64), lines.size());
        }
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
            out.write((String.join("\n", lines) + "\n").getBytes(UTF_8));
        }
        return archives;
    }
}
