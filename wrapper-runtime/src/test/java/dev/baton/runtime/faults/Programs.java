package dev.baton.runtime.faults;

import dev.baton.engine.io.Durable;
import dev.baton.runtime.NativeTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** What the fault tests run: the wrapper, a packaged linked app, and two small C programs. Each is built once. */
final class Programs {
    private static final Path MODULE = Path.of(System.getProperty("baton.root"), "wrapper-runtime");
    private static final Path BUILT = MODULE.resolve("target/fault-tests");

    static final Path WRAPPER = MODULE.resolve("target/baton/bin/baton-wrapper");

    /** Shared by all jobs, and outside their directories: the faults are not meant for the driver. */
    static final Path DRIVER_CACHE = BUILT.resolve("pocl");

    private static final Map<String, Path> TOOLS = new HashMap<>();
    private static Path appVersion;

    private Programs() {}

    static synchronized Path tool(String name) throws IOException {
        if (!TOOLS.containsKey(name)) {
            NativeTools.need(
                    NativeTools.installed("gcc")
                            && System.getProperty("os.arch").equals("amd64"),
                    "gcc on x86-64");
            Path program = Files.createDirectories(BUILT).resolve(name);
            run("gcc", "-O1", "-o", program, MODULE.resolve("src/test/c/" + name + ".c"));
            TOOLS.put(name, program);
        }
        return TOOLS.get(name);
    }

    /** The files of {@link LinkedApp}'s app version, as a client downloads them. */
    static synchronized List<Path> appFiles() throws IOException {
        if (appVersion == null) {
            Path project = BUILT.resolve("package");
            Durable.deleteTree(project);
            Path jar = Files.createDirectories(project).resolve("app.jar");
            String entry = LinkedApp.class.getName().replace('.', '/') + ".class";
            try (var zip = new ZipOutputStream(Files.newOutputStream(jar))) {
                zip.putNextEntry(new ZipEntry(entry));
                Files.copy(MODULE.resolve("target/test-classes").resolve(entry), zip);
            }
            run(
                    WRAPPER.resolveSibling("baton"),
                    "package",
                    "--jar",
                    jar,
                    "--main-class",
                    LinkedApp.class.getName(),
                    "--java-option=-XX:TieredStopAtLevel=1",
                    "--app",
                    "app",
                    "--output",
                    "x",
                    "--to",
                    project);
            appVersion = Durable.list(project.resolve("apps/app/1.00")).get(0);
        }
        return Durable.list(appVersion).stream().filter(Files::isRegularFile).toList();
    }

    /** The app's main program, among those files. */
    static Path app() throws IOException {
        return appFiles().stream()
                .filter(file -> file.getFileName().toString().startsWith("app_"))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow();
    }

    static void run(Object... command) throws IOException {
        NativeTools.run(
                new ProcessBuilder(Stream.of(command).map(Object::toString).toList())
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD));
    }
}
