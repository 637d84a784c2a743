package dev.baton.tool.packaging;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A Java app that links Baton. */
public record LinkedApp(List<Path> jars, String mainClass, List<String> javaOptions) {
    /** Throws unless the jars exist and one has the main class. */
    public void check() throws IOException {
        boolean found = false;
        for (Path jar : jars) {
            if (!Disk.isRegularFile(jar)) {
                throw new BatonException("the jar " + jar + " is missing");
            }
            found |= Jars.names(jar).contains(mainClass.replace('.', '/') + ".class");
        }
        if (!found) {
            throw new BatonException("the main class " + mainClass + " is in none of " + jars);
        }
    }

    /** The command that runs it, unpackaged, on the installed JDK. On Linux it does all else that a package's launcher does. */
    public List<String> command() throws IOException {
        RuntimeComponents components = RuntimeComponents.own();
        AppJars sorted = AppJars.of(jars, components);
        List<String> classPath = Stream.concat(sorted.components().stream().map(components::jar), sorted.own().stream())
                .map(jar -> jar.toAbsolutePath().toString())
                .toList();
        // An app's own JNA must take the native library from its jar, and not the one for Baton's version.
        List<String> options = new ArrayList<>(List.of(
                "-Djna.nosys=" + sorted.jna().isPresent(), "-Djava.library.path=" + components.natives(Target.host())));
        options.addAll(javaOptions);
        Launcher launcher = Launcher.ofApp(mainClass, options, classPath);
        Jdk jdk = Jdk.installed();
        if (!Target.host().windows()) {
            return new ShellLauncher(launcher).command(jdk);
        }
        List<String> command =
                new ArrayList<>(List.of(ClassDataArchive.java(jdk.home()).toString()));
        command.addAll(launcher.options());
        command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), launcher.mainClass()));
        return command;
    }

    Launcher launcher(List<String> classPath) {
        return Launcher.ofApp(mainClass, javaOptions, classPath);
    }
}
