package dev.baton.engine.io;

import dev.baton.shims.os.Platform;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Starts more JVMs like this one. */
public final class Jvm {
    /** For Baton's own code. A JVM would reserve 1 GB of address space for classes, which some clients count as swap. */
    public static final List<String> MODEST = List.of(
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:CompressedClassSpaceSize=16m",
            "-XX:ReservedCodeCacheSize=24m");

    /** For a linked app. A JVM would reserve 240 MB for compiled code too. The space for classes holds some 50,000. */
    public static final List<String> MODEST_APP =
            List.of("-Xms16m", "-XX:CompressedClassSpaceSize=64m", "-XX:ReservedCodeCacheSize=64m");

    /** A linked app's heap if its workunit has no memory bound: the server's default for that. */
    public static final long USUAL_APP_HEAP = 500_000_000;

    public static final long LEAST_APP_HEAP = 64 << 20;

    private Jvm() {}

    public static Path java() {
        return Path.of(
                System.getProperty("java.home"), "bin", Platform.current().programName("java"));
    }

    /** The arguments that run an app's class, with the JVM's usual limits. */
    public static List<String> arguments(Class<?> main) {
        return running(main, new ArrayList<>(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")));
    }

    /** The arguments that run a small class of Baton's beside a job, in little address space. */
    public static List<String> modestArguments(Class<?> main) {
        List<String> options = new ArrayList<>(MODEST);
        options.addAll(List.of("-Xms4m", "-Xmx32m", "-XX:-CreateCoredumpOnCrash", "-XX:+DisplayVMOutputToStderr"));
        return running(main, options);
    }

    /** Adds the class, from a packaged runtime or from the class path. */
    private static List<String> running(Class<?> main, List<String> options) {
        options.addAll(
                main.getModule().isNamed()
                        ? List.of("-m", main.getModule().getName() + "/" + main.getName())
                        : List.of("-cp", absoluteClassPath(), main.getName()));
        return options;
    }

    /** The other JVM may start in another directory. */
    private static String absoluteClassPath() {
        StringJoiner path = new StringJoiner(File.pathSeparator);
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            path.add(new File(entry).getAbsolutePath());
        }
        return path.toString();
    }
}
