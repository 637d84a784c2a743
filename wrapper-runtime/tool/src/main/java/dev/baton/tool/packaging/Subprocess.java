package dev.baton.tool.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Runs the programs that packaging and deployment need. */
public final class Subprocess {
    private Subprocess() {}

    /** Runs a program and returns what it printed. A failure gives that as the cause. */
    public static String run(ProcessBuilder builder) throws IOException {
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
}
