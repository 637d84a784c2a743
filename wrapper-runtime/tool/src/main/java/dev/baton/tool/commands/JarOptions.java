package dev.baton.tool.commands;

import dev.baton.BatonException;
import dev.baton.tool.packaging.LinkedApp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.jar.JarFile;
import picocli.CommandLine.Option;

/** A linked app's jars, if a command is given any. */
class JarOptions {
    @Option(
            names = "--jar",
            paramLabel = "FILE",
            description = "A jar of a linked app. Repeat it for the app's libraries.")
    List<Path> jars = new ArrayList<>();

    @Option(
            names = "--main-class",
            paramLabel = "CLASS",
            description = "The linked app's main class. Default: that of the first jar's manifest.")
    String mainClass = "";

    @Option(
            names = "--java-option",
            paramLabel = "OPTION",
            description = "An option for the linked app's JVM, such as -Xmx2g.")
    List<String> javaOptions = new ArrayList<>();

    Optional<LinkedApp> app() throws IOException {
        if (jars.isEmpty()) {
            return Optional.empty();
        }
        String main = mainClass;
        if (main.isEmpty()) {
            try (JarFile jar = new JarFile(jars.get(0).toFile())) {
                main = Optional.ofNullable(jar.getManifest())
                        .map(manifest -> manifest.getMainAttributes().getValue("Main-Class"))
                        .orElseThrow(() -> new BatonException(jars.get(0) + " names no main class: give --main-class"));
            }
        }
        LinkedApp app = new LinkedApp(jars, main, javaOptions);
        app.check();
        return Optional.of(app);
    }
}
