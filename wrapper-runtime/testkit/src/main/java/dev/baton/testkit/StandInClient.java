package dev.baton.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.client.SharedMemory.Channel;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Launched;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one job as a real child process and speaks the client's protocol to it. It needs no BOINC and no test framework:
 * a wait that fails throws {@link AssertionError} with the job's log.
 *
 * <pre>{@code
 * try (var client = StandInClient.forApp(directory, MyApp.class)) {
 *     Path result = client.output("result.bin");
 *     client.start().awaitProgress(0.3).quit();
 *     client.moveTo(Place.pocl("basic")).start().awaitSuccess();
 * }
 * }</pre>
 */
public final class StandInClient implements AutoCloseable {
    /** What a client on Linux puts first in the library path: the project's directory, the slot and its own. */
    private static final String LIBRARY_PATH = "../../projects/test:.:../..";

    private final Platform platform = Platform.current();
    private final Slot slot;
    private final JobFiles files;
    private final List<String> command;
    private final Map<String, String> environment = new HashMap<>();
    private final List<String> messages = new CopyOnWriteArrayList<>();
    private final Set<ProcessHandle> seen = new HashSet<>();
    private Place place = Place.CPU;
    private Duration patience = Duration.ofMinutes(2);
    private volatile String heartbeat = "<heartbeat/>";
    private double checkpointCpu;
    private OptionalLong swap = OptionalLong.empty();
    private @Nullable Start latest;

    /**
     * A client with its data in a directory. Several may share one, and so a project directory, with different slots.
     *
     * @param command the program and its arguments
     */
    public StandInClient(Path directory, int slotNumber, List<String> command) throws IOException {
        files = new JobFiles(directory, slotNumber, platform.pid());
        slot = files.slot;
        this.command = new ArrayList<>(command);
        environment(
                "POCL_CACHE_DIR",
                directory.resolve("pocl-" + slotNumber).toAbsolutePath().toString());
    }

    /** A client for a program, such as {@code baton-wrapper}. */
    public static StandInClient forProgram(Path directory, Path program, String... arguments) throws IOException {
        return new StandInClient(
                directory,
                0,
                Stream.concat(Stream.of(program.toAbsolutePath().toString()), Stream.of(arguments))
                        .toList());
    }

    /** A client for a class with a {@code main}, on this JVM's class path. Its heap follows {@code rsc_memory_bound}, as a package's does. */
    public static StandInClient forApp(Path directory, Class<?> main, String... arguments) throws IOException {
        return new StandInClient(directory, 0, javaCommand(directory, main, arguments));
    }

    /** The command for a class on this JVM's class path. Native libraries are unpacked in a new folder of the directory. */
    public static List<String> javaCommand(Path directory, Class<?> main, String... arguments) throws IOException {
        return AppJvm.command(directory, main, arguments);
    }

    public Path slot() {
        return slot.directory();
    }

    public Path project() {
        return files.project;
    }

    /** Sets an element of {@code init_data.xml}, unescaped as a client writes it, from the next start or {@link #reread}. */
    public StandInClient set(String element, Object value) {
        files.set(element, value);
        return this;
    }

    /** Sets a variable from the next start. An empty value removes it. */
    public StandInClient environment(String name, String value) {
        environment.put(name, value);
        return this;
    }

    /** Chooses where the next start runs. */
    public StandInClient moveTo(Place newPlace) {
        place = newPlace;
        return this;
    }

    /**
     * Sets the computer's swap from the next start, or with 0 takes it away. On Linux a job whose virtual size passes
     * three quarters of it ends as an error, because client 8.2.15 would never run it. Until this is called there are 2
     * GiB, and neither the memory bound nor a process that has loaded a GPU driver counts against them.
     */
    public StandInClient swap(long bytes) {
        swap = OptionalLong.of(bytes);
        return this;
    }

    /** Sets how long any wait may take: two minutes at first. */
    public StandInClient patience(Duration limit) {
        patience = limit;
        return this;
    }

    /** Sets the heartbeat message. An empty one stops the heartbeats. */
    public StandInClient heartbeat(String message) {
        heartbeat = message;
        return this;
    }

    /** Links a logical name to a file in the project directory that does not exist yet, and returns that file. */
    public Path output(String logicalName) throws IOException {
        return files.link(logicalName);
    }

    /** Links a logical name to a new file in the project directory, and returns that file. */
    public Path input(String logicalName, byte[] contents) throws IOException {
        return Files.write(output(logicalName), contents);
    }

    /** The same for UTF-8 text. */
    public Path input(String logicalName, String contents) throws IOException {
        return input(logicalName, contents.getBytes(UTF_8));
    }

    /** Starts the job, or starts it again, with these arguments after the command's own. */
    public StandInClient start(String... arguments) throws IOException {
        if (running()) {
            throw new IllegalStateException("the job is still running");
        }
        int earlyExits = 0;
        if (latest != null) {
            latest.exit();
            earlyExits = latest.earlyExits();
            // A start that never reported has not taken the job's checkpoint back.
            checkpointCpu = reports().isEmpty() ? checkpointCpu : report().checkpointCpu();
            set("wu_cpu_time", Text.fixed(checkpointCpu, 6));
        }
        files.prepareStart();
        List<String> line = new ArrayList<>(command);
        boolean appJvm = AppJvm.fitHeap(line, files.number("rsc_memory_bound"));
        line.addAll(List.of(arguments));
        Connection connection = new Connection(platform, slot, messages, () -> heartbeat);
        try {
            files.writeInitData(connection.initData, place);
            Launched launched =
                    platform.launch(line, variables(appJvm, connection.isWindows()), slot(), slot.file(Slot.LOG));
            latest = new Start(
                    launched, connection, files, new Limits(platform, files, swap), earlyExits, checkpointCpu);
        } catch (IOException e) {
            connection.close();
            throw e;
        }
        latest.watch();
        return this;
    }

    /** The changes to this process's environment. */
    private Map<String, Optional<String>> variables(boolean appJvm, boolean windows) {
        Map<String, String> values = new HashMap<>(appJvm ? Map.of("MALLOC_ARENA_MAX", "1") : Map.of());
        values.putAll(environment);
        values.putAll(place.environment());
        if (!windows) {
            String rest = values.getOrDefault("LD_LIBRARY_PATH", System.getenv().getOrDefault("LD_LIBRARY_PATH", ""));
            values.put("LD_LIBRARY_PATH", LIBRARY_PATH + (rest.isEmpty() ? "" : ":" + rest));
        }
        Map<String, Optional<String>> changes = new HashMap<>();
        values.forEach((name, value) -> changes.put(name, value.isEmpty() ? Optional.empty() : Optional.of(value)));
        return changes;
    }

    public StandInClient suspend() {
        return request("suspend");
    }

    public StandInClient resume() {
        return request("resume");
    }

    /** Writes {@code init_data.xml} again, and tells the job. */
    public StandInClient reread() throws IOException {
        files.writeInitData(connection().initData, place);
        return request("reread_app_info");
    }

    /** Delivers a message from the project's server. */
    public StandInClient trickleDown(String body) throws IOException {
        Durable.publish(slot.file("trickle_down_" + System.currentTimeMillis()), body.getBytes(UTF_8));
        connection().offer(Channel.TRICKLE_DOWN, "<have_trickle_down/>");
        return this;
    }

    /** Asks the job to quit, and waits until it has. */
    public Exit quit() {
        noteEnding("quit");
        return request("quit").awaitExit();
    }

    /** Aborts the job, and waits until it has ended. */
    public Exit abort() {
        noteEnding("abort");
        return request("abort").awaitExit();
    }

    /** Kills the job's main process with no warning. */
    public Exit kill() {
        processes();
        noteEnding("kill");
        process().destroyForcibly();
        return awaitExit();
    }

    private void noteEnding(String request) {
        if (running()) {
            latest().endingBy(request);
        }
    }

    private StandInClient request(String name) {
        processes();
        return until(
                "the job takes <" + name + "/>",
                () -> !running() || connection().offer(Channel.CONTROL, "<" + name + "/>"));
    }

    /** Waits for a condition, which must hold by the time that the job ends. */
    public StandInClient await(String what, BooleanSupplier condition) {
        return until(what, () -> {
            boolean ended = !running();
            if (ended) {
                connection().close();
            }
            boolean holds = condition.getAsBoolean();
            if (ended && !holds) {
                throw failure("the job ended with status " + process().exitValue() + " before this: " + what);
            }
            return holds;
        });
    }

    public StandInClient awaitProgress(double fraction) {
        return await("progress reaches " + fraction, () -> report().fraction() >= fraction);
    }

    /** Waits until the job reports a checkpoint later than the last that it has reported. */
    public StandInClient awaitCheckpoint() {
        await("the job reports", () -> !reports().isEmpty());
        double before = report().checkpointCpu();
        return await("a checkpoint", () -> report().checkpointCpu() != before);
    }

    public StandInClient awaitLog(String text) {
        return await("the log has \"" + text + "\"", () -> log().contains(text));
    }

    public Exit awaitExit() {
        until("the job ends", () -> !running());
        return latest().exit();
    }

    public StandInClient awaitSuccess() {
        Exit exit = awaitExit();
        if (exit.verdict() != Exit.Verdict.SUCCESS) {
            throw failure("the job did not succeed: " + exit);
        }
        return this;
    }

    private StandInClient until(String what, BooleanSupplier condition) {
        for (long began = System.nanoTime(); !condition.getAsBoolean(); LockSupport.parkNanos(5_000_000)) {
            if (Duration.ofNanos(System.nanoTime() - began).compareTo(patience) > 0) {
                throw failure("waited " + patience.toSeconds() + " s in vain for this: " + what);
            }
        }
        return this;
    }

    private AssertionError failure(String what) {
        return new AssertionError(what + complaint().map(text -> "\n" + text).orElse("") + "\n" + log());
    }

    /** Why the client itself made an error of the latest start, if it did: a limit was passed, or an output misplaced. */
    public Optional<String> complaint() {
        return latest == null ? Optional.empty() : latest.complaint();
    }

    /** The bytes that count against {@code rsc_disk_bound} now. */
    public long diskUse() {
        try {
            return Limits.diskUse(slot(), files.outputs());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public boolean running() {
        return latest != null && latest.process().isAlive();
    }

    /** The main process of the latest start. */
    public Process process() {
        return latest().process();
    }

    /** The job's processes that are alive: all that descend from it now, or did when this or a request last looked. */
    public List<ProcessHandle> processes() {
        if (running()) {
            seen.add(process().toHandle());
            process().descendants().forEach(seen::add);
        }
        seen.removeIf(handle -> !handle.isAlive());
        return List.copyOf(seen);
    }

    private Connection connection() {
        return latest().connection;
    }

    private Start latest() {
        return Objects.requireNonNull(latest, "the job has not been started");
    }

    /** The status messages of the latest start. */
    public List<Report> reports() {
        return List.copyOf(connection().reports);
    }

    /** The latest status message; zeros if there has been none. */
    public Report report() {
        List<Report> reports = connection().reports;
        return reports.isEmpty() ? Report.NONE : reports.get(reports.size() - 1);
    }

    /** The trickle messages and graphics addresses from all starts. */
    public List<String> messages() {
        return List.copyOf(messages);
    }

    /** The text of a file in the slot; empty if there is none. */
    public String read(String name) {
        try {
            return new String(Files.readAllBytes(slot.file(name)), UTF_8);
        } catch (NoSuchFileException e) {
            return "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The job's {@code stderr.txt}. */
    public String log() {
        return read(Slot.LOG);
    }

    /** Kills whatever is left of the job. */
    @Override
    public void close() {
        processes().forEach(ProcessHandle::destroyForcibly);
        if (latest != null) {
            awaitExit();
        }
    }
}
