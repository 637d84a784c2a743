package dev.baton.tool.packaging;

import dev.baton.BatonException;
import dev.baton.engine.client.LaunchGuard;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Jvm;
import dev.baton.engine.io.Text;
import dev.baton.rules.FaultRule;
import dev.baton.tool.packaging.Launcher.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Compiles a launcher for Windows, with a {@code config.h} that says what it starts. */
record WindowsLauncher(Launcher launcher, Jdk jdk) {
    private static final List<String> SOURCES = List.of("launcher.c", "paths.h", "guard.h", "unpack.h");

    void writeInImage(Path file) throws IOException {
        compile(file, definitions());
    }

    void writeUnpacking(Path file, PackedRuntime runtime) throws IOException {
        StringJoiner names = new StringJoiner(", ");
        StringJoiner sizes = new StringJoiner(", ");
        for (Map.Entry<String, Path> checked : runtime.files().entrySet()) {
            names.add("L" + literal(checked.getKey().replace('/', '\\')));
            sizes.add(String.valueOf(Files.size(checked.getValue())));
        }
        Map<String, Object> definitions = definitions();
        definitions.put("RUNTIME", "L" + literal(runtime.name()));
        definitions.put("FILES", names);
        definitions.put("SIZES", sizes);
        compile(file, definitions);
    }

    private Map<String, Object> definitions() {
        List<String> options = new ArrayList<>();
        launcher.options().forEach(option -> options.add(option.replace("@", "@@")));
        if (launcher.kind() == Kind.WRAPPER) {
            // A client on Windows counts memory that is in use, and not address space.
            options.add(Launcher.LARGE_HEAP);
        }
        options.add(
                launcher.classPath().isEmpty()
                        ? "-Djdk.module.main=" + RuntimeComponents.MODULE
                        : "-Djava.class.path=@\\" + String.join(";@\\", launcher.classPath()));
        Map<String, Object> definitions = new LinkedHashMap<>();
        definitions.put("API_VERSION", literal(Launcher.API_VERSION));
        definitions.put("MAIN_CLASS", literal(launcher.mainClass().replace('.', '/')));
        definitions.put(
                "OPTIONS", options.stream().map(WindowsLauncher::literal).collect(Collectors.joining(", ")));
        definitions.put("FOR_CLIENT", launcher.kind() == Kind.TOOL ? 0 : 1);
        definitions.put("HEAP_FOLLOWS_BOUND", launcher.kind() == Kind.APP ? 1 : 0);
        definitions.put("USUAL_HEAP", Jvm.USUAL_APP_HEAP);
        definitions.put("LEAST_HEAP", Jvm.LEAST_APP_HEAP);
        definitions.put("STARTING", literal(LaunchGuard.STARTING));
        definitions.put("CRASH_REPORT", literal(LaunchGuard.CRASH_REPORT));
        definitions.put("BAD_START", Outcome.BAD_START);
        definitions.put("DELAYS", Launcher.delays().collect(Collectors.joining(", ")));
        definitions.put("TRIES", FaultRule.TRIES);
        definitions.put("MOST_TRIES", FaultRule.MOST_TRIES);
        definitions.put("PATIENCE", FaultRule.PATIENCE.toSeconds());
        return definitions;
    }

    private void compile(Path file, Map<String, Object> definitions) throws IOException {
        Path scratch = Files.createDirectories(file.resolveSibling(".launcher"));
        try {
            StringBuilder config = new StringBuilder();
            definitions.forEach((name, value) -> config.append("#define " + name + " " + value + "\n"));
            Files.writeString(scratch.resolve("config.h"), config);
            for (String source : SOURCES) {
                Files.writeString(scratch.resolve(source), Template.text(source));
            }
            runCompiler(scratch.resolve("launcher.c"), scratch.resolve("launcher.exe"));
            Files.move(scratch.resolve("launcher.exe"), file);
        } finally {
            Durable.deleteTree(scratch);
        }
    }

    private void runCompiler(Path source, Path program) {
        Path include = jdk.home().resolve("include");
        try {
            Subprocess.run(
                    "x86_64-w64-mingw32-gcc",
                    "-Os",
                    "-s",
                    "-Wl,--no-insert-timestamp",
                    "-I" + include,
                    "-I" + include.resolve("win32"),
                    "-o",
                    program,
                    source,
                    "-lsetupapi");
        } catch (IOException e) {
            throw new BatonException(
                    "a Windows launcher needs MinGW (Debian: gcc-mingw-w64-x86-64-win32): " + Text.cause(e), e);
        }
    }

    private static String literal(String text) {
        return "\"" + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + "\"";
    }
}
