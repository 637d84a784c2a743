package dev.baton.runtime.wrapper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.Exit;
import dev.baton.testkit.StandInClient;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs the built {@code baton-wrapper} under the stand-in client, with shell scripts as its tasks. */
abstract class WrapperHarness {
    static final Path WRAPPER =
            Path.of(System.getProperty("baton.root"), "wrapper-runtime/target/baton/bin/baton-wrapper");

    /** Scripts wait for a file with {@code await}. It gives up if the slot goes, so that a failed test leaves nothing. */
    private static final String PRELUDE = """
            await() { while [ ! -e "$1" ]; do [ -e job.xml ] || exit 9; sleep 0.05; done; }
            put() { echo "$2" >"$1.new"; mv "$1.new" "$1"; }
            """;

    Path directory;
    StandInClient client;
    private int scripts;

    @BeforeEach
    void makeClient(@TempDir Path temporary) throws IOException {
        directory = temporary;
        client = StandInClient.forProgram(directory, WRAPPER);
        // At the lowest priority, tasks would starve on a busy machine.
        client.set("no_priority_change", 1);
    }

    @AfterEach
    void endJob() {
        client.close();
    }

    StandInClient job(String... elements) throws IOException {
        write("job.xml", "<job_desc>\n" + String.join("\n", elements) + "\n</job_desc>\n");
        return client;
    }

    /** Writes a script into the slot, and returns its name. */
    String script(String text) throws IOException {
        String name = "script" + ++scripts;
        write(name, PRELUDE + text + "\n");
        return name;
    }

    String task(String script, String... tags) throws IOException {
        return program("/bin/sh", script(script), tags);
    }

    static String program(String application, String commandLine, String... tags) {
        return "<task><application>" + application + "</application><command_line>" + commandLine + "</command_line>"
                + String.join("", tags) + "</task>";
    }

    static String tag(String name, Object value) {
        return "<" + name + ">" + value + "</" + name + ">";
    }

    Path file(String name) {
        return client.slot().resolve(name);
    }

    void write(String name, String text) throws IOException {
        Files.createDirectories(file(name).getParent());
        Files.writeString(file(name), text);
    }

    /** Lets the scripts that await this file go on. */
    StandInClient signal(String name) throws IOException {
        write(name, "");
        return client;
    }

    StandInClient awaitFile(String... names) {
        for (String name : names) {
            client.await(name + " exists", () -> Files.exists(file(name)));
        }
        return client;
    }

    /** Waits until this many processes have been logged as started. From then on a kill takes them at once. */
    StandInClient awaitStarts(int count) {
        return client.await(count + " starts", () -> client.log().split("as process", -1).length > count);
    }

    List<String> lines(String name) {
        return client.read(name).lines().toList();
    }

    void quit() {
        assertThat(client.quit()).as(client.log()).isEqualTo(new Exit(Exit.Verdict.RESTART, 0));
    }

    void fails(int status, String... logged) {
        assertThat(client.awaitExit()).as(client.log()).isEqualTo(new Exit(Exit.Verdict.ERROR, status));
        assertThat(client.log()).contains(logged);
    }

    /** The kernel's letter for the process whose id is in this file: T if it is stopped, Z if it is dead or gone. */
    char state(String pidFile) {
        try {
            String stat = Files.readString(Path.of(
                    "/proc", String.valueOf(Long.parseLong(client.read(pidFile).strip())), "stat"));
            return stat.charAt(stat.lastIndexOf(')') + 2);
        } catch (IOException gone) {
            return 'Z';
        }
    }

    /** Waits for something that need not have happened by the time that the wrapper ends. */
    static void eventually(Supplier<String> what, BooleanSupplier condition) {
        for (int tries = 0; tries < 12_000 && !condition.getAsBoolean(); tries++) {
            LockSupport.parkNanos(5_000_000);
        }
        assertThat(condition.getAsBoolean()).as(what).isTrue();
    }

    /** A zip of these names and contents, in turn. */
    static byte[] zip(String... namesAndContents) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(bytes)) {
            for (int i = 0; i < namesAndContents.length; i += 2) {
                zip.putNextEntry(new ZipEntry(namesAndContents[i]));
                zip.write(namesAndContents[i + 1].getBytes(UTF_8));
            }
        }
        return bytes.toByteArray();
    }

    static String unzip(String name) {
        return tag("unzip_input", tag("zipfilename", name));
    }
}
