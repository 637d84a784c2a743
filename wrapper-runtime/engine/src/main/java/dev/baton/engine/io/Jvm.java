package dev.baton.engine.io;

import dev.baton.shims.os.Platform;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts more JVMs like this one. */
public final class Jvm {
    private Jvm() {}

    public static Path java() {
        return Path.of(
                System.getProperty("java.home"), "bin", Platform.current().programName("java"));
    }

    /** The arguments that run one of Baton's classes, from a packaged runtime or from the class path. */
    public static List<String> arguments(Class<?> main) {
        List<String> arguments = new ArrayList<>(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
        arguments.addAll(
                main.getModule().isNamed()
                        ? List.of("-m", main.getModule().getName() + "/" + main.getName())
                        : List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        return arguments;
    }
}
