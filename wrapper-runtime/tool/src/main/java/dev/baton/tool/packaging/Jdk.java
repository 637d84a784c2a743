package dev.baton.tool.packaging;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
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

/** An installed JDK: its tools if it is for this computer, and its modules. */
public record Jdk(Path home) {
    /** The JDK in a directory, or in the place where conda puts one below it. */
    public static Jdk at(Path directory) throws IOException {
        for (String below : List.of("", "lib/jvm", "Library/lib/jvm")) {
            Path home = directory.toAbsolutePath().resolve(below);
            if (Disk.exists(home.resolve("release")) && Disk.isDirectory(home.resolve("include"))) {
                return new Jdk(home);
            }
        }
        throw new BatonException(directory + " is not a JDK: it needs a release file and an include folder");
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
        if (!version.find()) {
            throw new BatonException(home.resolve("release") + " gives no JAVA_VERSION");
        }
        return Integer.parseInt(version.group(1));
    }

    boolean isForWindows() throws IOException {
        return Disk.exists(home.resolve("bin/java.exe"));
    }

    String run(String tool, Object... arguments) throws IOException {
        List<Object> command = new ArrayList<>(List.of(
                home.resolve("bin").resolve(Platform.current().programName(tool)),
                "-J-XX:TieredStopAtLevel=1",
                "-J-XX:+UseSerialGC"));
        command.addAll(List.of(arguments));
        return Subprocess.run(command.toArray());
    }
}
