package dev.baton.samples;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** What the tests under Wine share: a volunteer's data directory, the C programs, and packages that are made once. */
final class Wine {
    /** The script that runs these tests makes this directory, and removes it. */
    static final Path WORK =
            Path.of(Objects.requireNonNull(System.getenv("BATON_WINE_WORK"), "run scripts/test-windows"));

    static final Path DATA = WORK.resolve("données de BOINC");

    private static final Map<String, FutureTask<Path>> MADE = new ConcurrentHashMap<>();

    private Wine() {}

    private static Path once(String name, Callable<Path> maker) throws Exception {
        FutureTask<Path> task = MADE.computeIfAbsent(name, unused -> new FutureTask<>(maker));
        task.run();
        return task.get();
    }

    /** A file's name as Windows programs know it. */
    static String name(Path file) {
        return "Z:" + file.toString().replace('/', '\\');
    }

    /** Compiles a source of this module. */
    static Path program(String source, String... options) throws Exception {
        return once(source, () -> {
            Path program = WORK.resolve(Path.of(source).getFileName().toString().replace(".c", ".exe"));
            List<String> command = new ArrayList<>(List.of("x86_64-w64-mingw32-gcc", "-o", program.toString(), source));
            command.addAll(List.of(options));
            Tool.run(new ProcessBuilder(command)
                            .directory(Tool.ROOT.resolve("job-samples").toFile()))
                    .succeeded();
            return program;
        });
    }

    static Path task() throws Exception {
        return program("src/test/c/task.c", "-municode");
    }

    /** The GPU sample's app version. Its wrapper serves for any other job too. */
    static Path wrapper() throws Exception {
        return once("wrapper", () -> {
            Path sample = Tool.sample("windows-gpu-app", WORK);
            Files.copy(program("windows-gpu-app/walk.c"), sample.resolve("walk.exe"));
            return pack("wrapper", sample);
        });
    }

    static Path linkedApp() throws Exception {
        return once("linked", () -> {
            Path jar = Tool.jarOf(GatedSum.class, WORK);
            return pack("linked", "--jar", jar, "--main-class", GatedSum.class.getName(), "--output", "sum.txt");
        });
    }

    /** It brings the oldest JNA that Baton runs on. */
    static Path troubledApp() throws Exception {
        return once("troubled", () -> {
            Path jar = Tool.jarOf(Troubled.class, WORK);
            Path jna = Tool.OTHER_VERSIONS.resolve("jna-4.5.2.jar");
            String main = Troubled.class.getName();
            return pack("troubled", "--jar", jar, "--jar", jna, "--main-class", main, "--output", "found.txt");
        });
    }

    private static Path pack(String to, Object... arguments) throws Exception {
        Stream<Object> common =
                Stream.of("--platform", "windows_x86_64", "--jdk", System.getenv("WINDOWS_JDK"), "--to", to);
        return Tool.pack(WORK, Stream.concat(common, Stream.of(arguments)).toArray());
    }
}
