package dev.baton.tool.packaging;

import dev.baton.engine.client.LaunchGuard;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Jvm;
import dev.baton.rules.FaultRule;
import dev.baton.shims.os.Platform;
import dev.baton.tool.packaging.Launcher.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Puts a launcher for Linux together from the shell texts. Each step adds its options in front of the JVM's arguments. */
record ShellLauncher(Launcher launcher) {
    /** What a JVM and the GPU bindings take from the system, apart from the C library that the shell itself has loaded. */
    private static final String RUNTIME_LIBRARIES =
            "libstdc++.so.6 libgcc_s.so.1 libz.so.1 libm.so.6 libdl.so.2 libpthread.so.0 librt.so.1";

    void writeInImage(Path file) throws IOException {
        write(file, script("baton_home=$baton_here/..\n"));
    }

    void writeUnpacking(Path file, PackedRuntime runtime) throws IOException {
        Map<String, Object> values = values();
        values.put("RUNTIME", runtime.name());
        values.put("FILES", String.join(" ", runtime.files().keySet()));
        values.put("CLASS_LIST", runtime.classList());
        StringJoiner archives = new StringJoiner(" ");
        runtime.archives().forEach((path, lines) -> archives.add(path + ":" + lines));
        values.put("ARCHIVES", archives);
        // A class archive serves any class path that starts with its own, and so all the versions that share it.
        List<String> shared = launcher.classPath().stream()
                .filter(jar -> !jar.startsWith(Launcher.BESIDE_IMAGE))
                .toList();
        values.put(
                "DUMP_ARGUMENTS",
                words(ClassDataArchive.options(launcher, runtime.feature()))
                        + (shared.isEmpty() ? "" : classPath(shared)));
        write(file, script(Template.filled("unpack.sh", values)));
    }

    /** A command that does what the launcher would, with an installed JDK for the image. */
    List<String> command(Jdk jdk) throws IOException {
        return List.of("/bin/sh", "-c", script("baton_home=" + quoted(jdk.home().toString()) + "\n"), "baton-app");
    }

    private static void write(Path file, String script) throws IOException {
        Platform.current().setMode(Files.writeString(file, script), 0755);
    }

    private String script(String findRuntime) throws IOException {
        Map<String, Object> values = values();
        List<String> steps = new ArrayList<>(List.of(findRuntime, "set -- " + javaArguments() + " \"$@\"\n"));
        if (launcher.kind() != Kind.TOOL) {
            steps.add(0, Template.filled("library-path.sh", values));
            steps.add(1, Template.filled("guard.sh", values));
            steps.add(Template.filled("jvm-failures.sh", values));
            steps.add(Template.filled(launcher.kind() == Kind.APP ? "app-heap.sh" : "wrapper-heap.sh", values));
            steps.add(Template.filled("preload.sh", values));
        }
        if (launcher.kind() == Kind.WRAPPER) {
            values.put("PLAIN_ARCHIVE", ClassDataArchive.pathFor(Training.Job.PLAIN, Target.LINUX_X86_64));
            steps.add(Template.filled("wrapper-classes.sh", values));
        }
        values.put("STEPS", String.join("\n", steps));
        return Template.filled("launcher.sh", values);
    }

    private Map<String, Object> values() {
        Map<String, Object> values = new HashMap<>();
        values.put("API_VERSION", Launcher.API_VERSION);
        values.put("GUARD", Slot.TEMPORARY_EXIT);
        values.put("GUARD_REASON", LaunchGuard.REASON);
        values.put("GUARDED", LaunchGuard.PROPERTY);
        values.put("SAVED_OUTPUT", LaunchGuard.SAVED_OUTPUT);
        values.put("STARTING", LaunchGuard.STARTING);
        values.put("CRASH_REPORT", LaunchGuard.CRASH_REPORT);
        values.put("LARGE_HEAP", LaunchGuard.LARGE_HEAP);
        values.put("BAD_START", Outcome.BAD_START);
        values.put("DELAYS", Launcher.delays().collect(Collectors.joining(" ")));
        values.put("TRIES", FaultRule.TRIES);
        values.put("MOST_TRIES", FaultRule.MOST_TRIES);
        values.put("PATIENCE", FaultRule.PATIENCE.toSeconds());
        values.put("SMALL_HEAP_OPTION", Launcher.SMALL_HEAP);
        values.put("LARGE_HEAP_OPTION", Launcher.LARGE_HEAP);
        values.put("USUAL_HEAP", Jvm.USUAL_APP_HEAP);
        values.put("LEAST_HEAP", Jvm.LEAST_APP_HEAP);
        values.put("RUNTIME_LIBRARIES", RUNTIME_LIBRARIES);
        // The wrapper may unzip such a library into the slot and then start another JVM. An app's own child processes
        // would inherit the preloading, so an app gets it only where it is needed.
        values.put(
                "PRELOAD_IF",
                launcher.kind() == Kind.APP ? "baton_project_has_runtime_library" : "baton_has_project_path");
        return values;
    }

    private String javaArguments() {
        return words(launcher.options())
                + (launcher.classPath().isEmpty()
                        ? " -m " + RuntimeComponents.MODULE + "/"
                        : classPath(launcher.classPath()) + " ")
                + launcher.mainClass();
    }

    private static String words(List<String> options) {
        return options.stream().map(ShellLauncher::quoted).collect(Collectors.joining(" "));
    }

    private static String classPath(List<String> jars) {
        StringJoiner option = new StringJoiner(":", " -cp ", "");
        jars.forEach(jar -> option.add((jar.startsWith("/") ? "" : "\"$baton_home\"/") + quoted(jar)));
        return option.toString();
    }

    private static String quoted(String word) {
        return word.matches("[-+:=./\\w]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
