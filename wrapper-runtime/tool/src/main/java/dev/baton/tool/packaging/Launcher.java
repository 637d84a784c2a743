package dev.baton.tool.packaging;

import dev.baton.engine.client.AppMain;
import dev.baton.engine.client.Arguments;
import dev.baton.engine.io.Jvm;
import dev.baton.rules.FaultRule;
import dev.baton.wrapper.run.WrapperMain;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A program that starts a class in a runtime image: a shell script, or on Windows a small executable.
 *
 * @param classPath jars, by their paths from the image or else absolute; none for a class of the image's module
 */
record Launcher(Kind kind, String mainClass, List<String> options, List<String> classPath) {
    /** The version of BOINC's API that Baton follows. From 7.5 on, the client names the GPU in init_data.xml. */
    static final String API_VERSION = "8.3.0";

    /** How a class path names a file in the project's directory, where a package's image is unpacked. */
    static final String BESIDE_IMAGE = "../";

    static final String SMALL_HEAP = "-Xmx128m";
    static final String LARGE_HEAP = "-Xmx1g";

    /** A client discards standard output, which is where a JVM says why it cannot start. */
    private static final List<String> FOR_ALL = List.of(
            "-XX:+DisplayVMOutputToStderr",
            "-Xlog:disable",
            "-Xlog:all=warning:stderr",
            "-D" + Arguments.DECLARED + "=" + API_VERSION);

    /** JNA has a logger, and reading the JDK's settings for those is a tenth of a start. Baton has no use for its messages. */
    static final String NO_LOGGING_SET_UP = "-Djava.util.logging.config.class=java.lang.Object";

    /** For a process that mostly waits: quick to start, small, and hardly ever woken. */
    private static final List<String> LIGHT = List.of(
            "-Xms4m",
            "-Xmn2m",
            NO_LOGGING_SET_UP,
            // JNA uses reflection as it loads, which is not worth making classes for. The second is for later JDKs.
            "-Dsun.reflect.inflationThreshold=1000",
            "-Djdk.reflect.useNativeAccessorOnly=true",
            "-XX:MaxDirectMemorySize=1g",
            "-XX:-MaxFDLimit",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:GuaranteedSafepointInterval=0",
            "-XX:AsyncDeflationInterval=0",
            "-XX:ArchiveRelocationMode=0");

    static final Launcher WRAPPER =
            new Launcher(Kind.WRAPPER, WrapperMain.class.getName(), join(FOR_ALL, Jvm.MODEST, LIGHT), List.of());
    static final Launcher TOOL = new Launcher(
            Kind.TOOL,
            "dev.baton.tool.commands.BatonCommand",
            join(FOR_ALL, Jvm.MODEST, LIGHT, List.of(LARGE_HEAP)),
            List.of(RuntimeComponents.IN_IMAGE + "/" + Component.TOOL.jarName()));

    /** A client may start all but the tool, and the launcher then chooses their heap. */
    enum Kind {
        WRAPPER,
        APP,
        TOOL
    }

    /** A serial collector, because a job is given its cores and should not take more. Options of the app's own come later and win. */
    static Launcher ofApp(String mainClass, List<String> ownOptions, List<String> classPath) {
        boolean hasCollector = ownOptions.stream().anyMatch(option -> option.matches("-XX:\\+Use\\w+GC"));
        List<String> chosen = new ArrayList<>(List.of("-D" + AppMain.PROPERTY + "=" + mainClass));
        if (!hasCollector) {
            chosen.add("-XX:+UseSerialGC");
        }
        return new Launcher(
                Kind.APP, AppMain.class.getName(), join(FOR_ALL, Jvm.MODEST_APP, chosen, ownOptions), classPath);
    }

    @SafeVarargs
    private static List<String> join(List<String>... lists) {
        List<String> all = new ArrayList<>();
        for (List<String> list : lists) {
            all.addAll(list);
        }
        return List.copyOf(all);
    }

    /** The fault rule's delays in seconds, for the first failure and on, until they stop growing. */
    static Stream<String> delays() {
        return IntStream.range(0, FaultRule.TRIES)
                .mapToObj(count ->
                        FaultRule.decide(FaultRule.Blame.COMPUTER, new FaultRule.Setbacks(count, 0, Duration.ZERO)))
                .map(action ->
                        String.valueOf(((FaultRule.Postpone) action).delay().toSeconds()))
                .distinct();
    }

    /** Writes a launcher that lives in the image's own {@code bin}. */
    void writeInto(Path image, String name, Target target, Jdk jdk) throws IOException {
        if (target.windows()) {
            new WindowsLauncher(this, jdk).writeInImage(image.resolve("bin/" + name + ".exe"));
        } else {
            new ShellLauncher(this).writeInImage(image.resolve("bin/" + name));
        }
    }

    /** Writes a launcher that first unpacks the runtime beside it. */
    void writeBeside(Path file, PackedRuntime runtime, Target target, Optional<Jdk> jdk) throws IOException {
        if (target.windows()) {
            new WindowsLauncher(this, jdk.orElseThrow()).writeUnpacking(file, runtime);
        } else {
            new ShellLauncher(this).writeUnpacking(file, runtime);
        }
    }
}
