package dev.baton.tool.commands;

import dev.baton.BatonException;
import dev.baton.tool.packaging.JobFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What to rehearse or package: a job folder, or a linked app's jars. */
final class AppOptions extends JarOptions {
    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "DIR",
            description = "The folder with job.xml; or with --jar, one with the app's other files.")
    @Nullable
    Path directory;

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
