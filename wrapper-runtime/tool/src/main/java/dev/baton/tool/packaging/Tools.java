package dev.baton.tool.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Runs the programs that packaging needs. */
final class Tools {
    private Tools() {}

    /** Runs a program and returns what it printed. A failure gives that as the cause. */
    static String run(ProcessBuilder builder) throws IOException {
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"));
        Process process = builder.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new BatonException(Path.of(builder.command().get(0)).getFileName() + " failed:\n" + output);
        }
        return output;
    }

    static String run(Object... command) throws IOException {
        return run(new ProcessBuilder(Stream.of(command).map(Object::toString).toList()));
    }

    static String resource(String name) throws IOException {
        try (InputStream stream = Objects.requireNonNull(Tools.class.getResourceAsStream(name), name)) {
            return new String(stream.readAllBytes(), UTF_8);
        }
    }

    /** The files below a directory, by their paths from it with forward slashes. */
    static Map<String, Path> filesBelow(Path directory) throws IOException {
        Map<String, Path> files = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(directory, java.nio.file.FileVisitOption.FOLLOW_LINKS)) {
            paths.filter(Files::isRegularFile)
                    .forEach(file ->
                            files.put(directory.relativize(file).toString().replace('\\', '/'), file));
        }
        return files;
    }
}
