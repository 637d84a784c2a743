package dev.baton.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Jvm;
import dev.baton.shims.os.Platform;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs the benchmarks: {@code Bench WORK_DIRECTORY [STOCK_WRAPPER] [SECTION...]}. The current directory is the checkout. */
final class Bench {
    static final Path BIN = Path.of("wrapper-runtime/target/baton/bin").toAbsolutePath();
    static final Path WRAPPER = BIN.resolve("baton-wrapper");
    static final String TRUE = "<task><application>true</application></task>\n";
    private static final List<String> SECTIONS =
            List.of("package", "start", "control", "idle", "zip", "launch", "state", "growth", "tasks", "tool");

    final Path work;
    private int directories;

    /** Work with a job's slot. */
    interface Trial {
        void run(StandInClient client) throws Exception;
    }

    private Bench(Path work) {
        this.work = work;
    }

    public static void main(String[] args) throws Exception {
        Bench bench = new Bench(Path.of(args[0]));
        List<String> sections = new ArrayList<>(List.of(args).subList(1, args.length));
        Optional<Path> stock = sections.isEmpty() || SECTIONS.contains(sections.get(0))
                ? Optional.empty()
                : Optional.of(Path.of(sections.remove(0)));
        if (!SECTIONS.containsAll(sections) || !stock.map(Files::isExecutable).orElse(true)) {
            System.err.println("usage: scripts/bench [STOCK_WRAPPER] [" + String.join("|", SECTIONS) + "]...");
            System.exit(2);
        }
        for (String section : sections.isEmpty() ? SECTIONS : sections) {
            Table table = new Table();
            switch (section) {
                case "package" -> new PackageBench(bench, table).run();
                case "start" -> new WrapperBench(bench, stock, table).starts();
                case "control" -> new WrapperBench(bench, stock, table).control();
                case "idle" -> new WrapperBench(bench, stock, table).idle();
                case "zip" -> new WrapperBench(bench, stock, table).zips();
                case "launch" -> new LaunchBench(bench, table).run();
                case "state" -> new StateBench(bench, table).run();
                case "growth" -> new GrowthBench(bench, table).run();
                case "tasks" -> new KernelTaskBench(bench, table).run();
                default -> new ToolBench(bench, table).run();
            }
            table.print(section);
        }
    }

    Path newDirectory() throws IOException {
        return Files.createDirectories(work.resolve("d" + ++directories));
    }

    /** Runs a trial in a new slot, which has these tasks, the kernel and a few programs, and removes it. */
    void inSlot(List<String> command, String tasks, Trial trial) throws Exception {
        Path directory = newDirectory();
        try (StandInClient client = new StandInClient(directory, 0, command)) {
            // The peers run on a JVM with its default settings, whose virtual size a client would refuse.
            client.swap(0);
            client.set("checkpoint_period", 600).patience(Duration.ofMinutes(10));
            client.environment("POCL_CACHE_DIR", work.resolve("pocl").toString());
            Files.writeString(client.slot().resolve("job.xml"), "<job_desc>\n" + tasks + "</job_desc>\n");
            Files.copy(
                    Path.of("benchmarks/src/test/cl/advance.cl"), client.slot().resolve("advance.cl"));
            for (String program : List.of("true", "date", "sleep")) {
                Files.createSymbolicLink(client.slot().resolve(program), Path.of("/bin", program));
            }
            // What an earlier trial wrote or deleted must not be charged to this one's first sync.
            Platform.current().syncChanges(List.of(work), 0);
            trial.run(client);
        }
        Durable.deleteTree(directory);
    }

    /** The command for one of the benchmarks' own apps, on a JVM with its default settings. */
    static List<String> java(Class<?> main, Object... arguments) {
        List<String> command = new ArrayList<>(
                List.of(Jvm.java().toString(), "-cp", System.getProperty("java.class.path"), main.getName()));
        Stream.of(arguments).forEach(argument -> command.add(argument.toString()));
        return command;
    }

    static String kernelTask(long steps, int rounds, int items, long cells, String output) {
        return """
                <kernel_task><source>advance.cl</source><steps>%d</steps>
                <buffer name="cells" type="uint" count="%d" output="%s"/>
                <launch kernel="advance" global="%d" args="cells %d $STEP"/></kernel_task>
                """.formatted(steps, cells, output, items, rounds);
    }

    /** Makes an app version, and returns its launcher. */
    Path pack(String version, Object... what) throws Exception {
        Path project = newDirectory();
        baton(Stream.concat(
                        Stream.of("package", "--app=main", "--app-version", version, "--to", project), Stream.of(what))
                .toArray());
        return Durable.list(Durable.list(project.resolve("apps/main").resolve(version))
                        .get(0))
                .stream()
                .filter(file -> file.getFileName().toString().startsWith("main_"))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow();
    }

    /** Runs {@code bin/baton}, which must succeed, and returns what it printed. */
    static String baton(Object... arguments) throws Exception {
        List<String> command = Stream.concat(Stream.of(BIN.resolve("baton")), Stream.of(arguments))
                .map(Object::toString)
                .toList();
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IllegalStateException(command + " failed:\n" + output);
        }
        return output;
    }
}
