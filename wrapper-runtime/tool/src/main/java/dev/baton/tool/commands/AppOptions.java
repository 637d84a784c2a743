package dev.baton.tool.commands;

import dev.baton.BatonException;
import dev.baton.tool.packaging.JobFolder;
import dev.baton.tool.packaging.LinkedApp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What to rehearse or package: a job folder, or a linked app's jars. */
final class AppOptions {
    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "DIR",
            description = "The folder with job.xml; or with --jar, one with the app's other files.")
    @Nullable
    Path directory;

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

    @Option(
            names = "--input",
            paramLabel = "NAME",
            description = "A file that each workunit brings. Buffers' inputs need not be named.")
    List<String> inputs = new ArrayList<>();

    @Option(
            names = "--output",
            paramLabel = "NAME",
            description = "A result file. Default: buffers' outputs, and the output zip or else stdout files.")
    List<String> outputs = new ArrayList<>();

    Optional<LinkedApp> app() throws IOException {
        if (jars.isEmpty()) {
            return Optional.empty();
        }
        String main = mainClass;
        if (main.isEmpty()) {
            try (java.util.jar.JarFile jar =
                    new java.util.jar.JarFile(jars.get(0).toFile())) {
                main = Optional.ofNullable(jar.getManifest())
                        .map(manifest -> manifest.getMainAttributes().getValue("Main-Class"))
                        .orElseThrow(() -> new BatonException(jars.get(0) + " names no main class: give --main-class"));
            }
        }
        LinkedApp app = new LinkedApp(jars, main, javaOptions);
        app.check();
        return Optional.of(app);
    }

    JobFolder folder() throws IOException {
        Optional<Path> given = Optional.ofNullable(directory).map(Format::directory);
        if (!jars.isEmpty()) {
            return JobFolder.ofApp(given, jars, inputs, outputs);
        }
        return JobFolder.ofJob(
                given.orElseThrow(() -> new BatonException("give a job folder, or a linked app's --jar")),
                inputs,
                outputs);
    }
}
