package dev.baton.tool.packaging;

import dev.baton.BatonException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A Java app that links Baton. */
public record LinkedApp(List<Path> jars, String mainClass, List<String> javaOptions) {
    /** Throws unless the jars exist and one has the main class. */
    public void check() throws IOException {
        boolean found = false;
        for (Path jar : jars) {
            if (!Files.isRegularFile(jar)) {
                throw new BatonException("the jar " + jar + " is missing");
            }
            try (java.util.zip.ZipFile zip = new java.util.zip.ZipFile(jar.toFile())) {
                found |= zip.getEntry(mainClass.replace('.', '/') + ".class") != null;
            }
        }
        if (!found) {
            throw new BatonException("the main class " + mainClass + " is in none of " + jars);
        }
    }

    /** The command that runs it, unpackaged, on the installed JDK. */
    public List<String> command() throws IOException {
        Parts parts = Parts.own();
        StringJoiner classPath = new StringJoiner(File.pathSeparator);
        jars.forEach(jar -> classPath.add(jar.toAbsolutePath().toString()));
        List<String> command = new ArrayList<>(List.of(
                ClassSharing.java(Jdk.installed().home()).toString(),
                "-Djna.nosys=false",
                "-Djava.library.path=" + parts.natives(Target.host()),
                "-cp",
                classPath.add(parts.jar().toString()).toString()));
        command.addAll(javaOptions);
        command.add(mainClass);
        return command;
    }

    /** A serial collector, because a job is given its cores and should not take more. Options of the app's own come later and win. */
    Launcher launcher(List<String> classPath) {
        List<String> options = new ArrayList<>(
                javaOptions.stream().anyMatch(option -> option.matches("-XX:\\+Use\\w+GC"))
                        ? List.of()
                        : List.of("-XX:+UseSerialGC"));
        options.add("-Xms16m");
        options.addAll(javaOptions);
        return new Launcher(mainClass, options, classPath, true);
    }
}
