package dev.baton.samples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.Exit;
import dev.baton.testkit.StandInClient;
import dev.baton.tool.rehearsal.AppVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A packaged job in a slot of its own. The test kit's client reaches it through {@code client.c}, under Wine. */
final class WindowsJob implements AutoCloseable {
    private static final AtomicInteger SLOTS = new AtomicInteger();
    private static final long QUIET_NANOS = 600_000_000;

    final StandInClient client;

    WindowsJob(Path version, Path data) throws Exception {
        int slot = SLOTS.incrementAndGet();
        synchronized (SLOTS) {
            AppVersion.install(version, data, slot, List.of());
        }
        Matcher main =
                Pattern.compile("<physical_name>(.*?)<").matcher(Files.readString(version.resolve("version.xml")));
        assertThat(main.find()).isTrue();
        String relay = Wine.program("src/test/c/client.c", "-municode").toString();
        client = new StandInClient(data, slot, List.of("wine", relay, "../../projects/test/" + main.group(1)));
        client.set("project_dir", Wine.name(client.project())).environment("JAVA_HOME", "");
    }

    /** A wrapper job with these elements in its {@code job.xml}, and {@code task.exe} in its slot. */
    static WindowsJob of(String elements) throws Exception {
        return of(elements, Wine.DATA);
    }

    static WindowsJob of(String elements, Path data) throws Exception {
        WindowsJob job = new WindowsJob(Wine.wrapper(), data);
        job.client.input("job.xml", "<job_desc>" + elements + "</job_desc>");
        Files.copy(Wine.task(), job.file("task.exe"));
        return job;
    }

    /** A task that runs {@code task.exe}, with its output in {@code out}. */
    static String task(String line, String more) {
        return "<task><application>task.exe</application><command_line>" + line
                + "</command_line><stdout_filename>out</stdout_filename>" + more + "</task>";
    }

    Path file(String name) {
        return client.slot().resolve(name);
    }

    List<String> output() {
        return client.read("out").lines().toList();
    }

    void go(String name) throws IOException {
        Files.writeString(file(name + ".go"), "");
    }

    /** Has another process hold a file open, as a virus scanner would, until {@code holder} is told to go. */
    void hold(String name) throws Exception {
        Files.write(file(name), new byte[0], StandardOpenOption.CREATE);
        Process holder = new ProcessBuilder("wine", Wine.task().toString(), "hold", "holder", name)
                .directory(client.slot().toFile())
                .start();
        while (beats("holder") == 0) {
            assertThat(holder.isAlive()).as("the holder runs").isTrue();
            LockSupport.parkNanos(20_000_000);
        }
    }

    long beats(String name) {
        return file(name + ".beat").toFile().length();
    }

    /** Waits until each of these has shown anew that it is running. */
    void awaitBeats(String... names) {
        for (String name : names) {
            long before = beats(name);
            client.await(name + " runs", () -> beats(name) > before);
        }
    }

    /** Waits until none of these has shown for a while that it is running. */
    void awaitQuiet(String... names) {
        long[] last = {-1, 0};
        client.await("all is quiet", () -> {
            long now = Stream.of(names).mapToLong(this::beats).sum();
            if (now != last[0]) {
                last[0] = now;
                last[1] = System.nanoTime();
            }
            return System.nanoTime() - last[1] > QUIET_NANOS;
        });
    }

    /** Makes a request that {@code client.c} knows, and waits until the job has ended and left no process. */
    Exit end(String request) throws IOException {
        Files.writeString(Path.of(client.slot() + "." + request), "");
        return ended(client.awaitExit());
    }

    Exit quit() {
        return ended(client.quit());
    }

    void finish() {
        ended(client.awaitSuccess().awaitExit());
    }

    Exit ended(Exit exit) {
        for (long began = System.nanoTime(); !processes().isEmpty() && System.nanoTime() - began < 60e9; ) {
            LockSupport.parkNanos(20_000_000);
        }
        assertThat(processes()).as(client.log()).isEmpty();
        return exit;
    }

    /** Wine detaches each process from its parent, so the job's are known by their working directory. */
    List<ProcessHandle> processes() {
        return ProcessHandle.allProcesses().filter(this::worksInSlot).toList();
    }

    private boolean worksInSlot(ProcessHandle process) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/cwd"))
                    .startsWith(client.slot());
        } catch (IOException gone) {
            return false;
        }
    }

    @Override
    public void close() {
        processes().forEach(ProcessHandle::destroyForcibly);
        client.close();
    }
}
