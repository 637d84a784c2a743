package dev.baton.tool.packaging;

import dev.baton.BatonException;
import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An installed JDK: its tools if it is for this computer, and its modules. */
public record Jdk(Path home) {
    /** The JDK in a directory, or in the place where conda puts one below it. */
    public static Jdk at(Path directory) {
        return Stream.of("", "lib/jvm", "Library/lib/jvm")
                .map(directory.toAbsolutePath()::resolve)
                .filter(home -> Files.exists(home.resolve("release")) && Files.isDirectory(home.resolve("include")))
                .findFirst()
                .map(Jdk::new)
                .orElseThrow(() ->
                        new BatonException(directory + " is not a JDK: it needs a release file and an include folder"));
    }

    /** The JDK that {@code JAVA_HOME} names, or else the one whose jlink is on the {@code PATH}. */
    static Jdk installed() throws IOException {
        String named = System.getenv("JAVA_HOME");
        if (named != null && !named.isEmpty()) {
            return at(Path.of(named));
        }
        for (String directory :
                Objects.requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator, -1)) {
            Path jlink = Path.of(directory, Platform.current().programName("jlink"));
            if (Files.isExecutable(jlink)) {
                return at(Durable.directoryOf(Durable.directoryOf(jlink.toRealPath())));
            }
        }
        throw new BatonException("this needs a JDK, 17 or later: set JAVA_HOME");
    }

    int feature() throws IOException {
        Matcher version = Pattern.compile("JAVA_VERSION=\"(\\d+)").matcher(Files.readString(home.resolve("release")));
        return version.find() ? Integer.parseInt(version.group(1)) : 0;
    }

    boolean isForWindows() {
        return Files.exists(home.resolve("bin/java.exe"));
    }

    String run(String tool, Object... arguments) throws IOException {
        List<Object> command = new ArrayList<>(List.of(
                home.resolve("bin").resolve(Platform.current().programName(tool)),
                "-J-XX:TieredStopAtLevel=1",
                "-J-XX:+UseSerialGC"));
        command.addAll(List.of(arguments));
        return Tools.run(command.toArray());
    }
}
