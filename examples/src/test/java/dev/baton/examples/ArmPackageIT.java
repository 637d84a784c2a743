package dev.baton.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Packages for 64-bit ARM, run by {@code qemu-user}. See {@code scripts/test-arm}. */
@EnabledIfEnvironmentVariable(named = "BATON_ARM_ROOT", matches = ".+")
class ArmPackageIT {
    private static final String ARM = System.getenv("BATON_ARM_ROOT");

    @TempDir
    Path directory;

    /** Packages an app, and returns a client for its main program. */
    private StandInClient packaged(String... what) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Unpacked.ROOT + "/wrapper-runtime/target/baton/bin/baton",
                "package",
                "--app=arm",
                "--platform=aarch64-unknown-linux-gnu",
                "--jdk=" + ARM + "/usr/lib/jvm/java-" + Runtime.version().feature() + "-openjdk-arm64"));
        command.addAll(List.of(what));
        Unpacked.run(directory, command.toArray(new String[0]));
        Path version = directory.resolve("baton-package/apps/arm/1.00/aarch64-unknown-linux-gnu");
        Matcher main = Pattern.compile(
                        "<physical_name>([^<]*)</physical_name>(?:(?!</file>).)*<main_program", Pattern.DOTALL)
                .matcher(Files.readString(version.resolve("version.xml")));
        assertThat(main.find()).isTrue();
        return StandInClient.forProgram(directory.resolve("client"), version.resolve(main.group(1)))
                .moveTo(new Place("ARM", Map.of(), Unpacked.oclgrind(ARM, "aarch64")))
                .environment("QEMU_LD_PREFIX", ARM)
                .environment("LD_PRELOAD", Unpacked.preload(directory))
                .patience(Duration.ofMinutes(10));
    }

    @Test
    void aJobRunsItsProcessAndKernelTasksAcrossAQuit() throws IOException {
        Map<String, String> files = Map.of(
                "job.xml", """
                <job_desc>
                  <task><application>/bin/sh</application><command_line>-c "echo hello"</command_line>
                    <stdout_filename>greeting</stdout_filename></task>
                  <kernel_task><source>add.cl</source><steps>3000</steps>
                    <buffer name="sum" type="long" count="1" output="sum"/>
                    <launch kernel="add" global="1" args="sum $STEP"/></kernel_task>
                  <zip_output><zipfilename>out.zip</zipfilename><filename>greeting</filename></zip_output>
                </job_desc>""",
                "add.cl", "kernel void add(global long *sum, long step) { *sum += step; }");
        Path folder = Files.createDirectory(directory.resolve("job"));
        for (String name : files.keySet()) {
            Files.writeString(folder.resolve(name), files.get(name));
        }
        try (var client = packaged("job")) {
            for (String name : files.keySet()) {
                client.input(name, files.get(name));
            }
            client.start().awaitProgress(0.501).quit();
            client.start().awaitSuccess();
            assertThat(client.log()).contains("Oclgrind").containsPattern("resuming at step [1-9]");
            assertThat(ByteBuffer.wrap(Files.readAllBytes(client.slot().resolve("sum")))
                            .order(ByteOrder.LITTLE_ENDIAN)
                            .getLong())
                    .isEqualTo(3000 * 2999 / 2);
            try (var zip =
                    new java.util.zip.ZipFile(client.slot().resolve("out.zip").toFile())) {
                assertThat(zip.getInputStream(zip.getEntry("greeting"))).hasContent("hello");
            }
        }
    }

    @Test
    void aLinkedAppResumesAfterTerm() throws IOException {
        Unpacked.run(directory, "jar", "cf", "examples.jar", "-C", Unpacked.ROOT + "/examples/target/classes", ".");
        try (var client = packaged(
                "--jar=examples.jar", "--main-class=" + Example1MonteCarlo.class.getName(), "--output=pi.txt")) {
            String[] options = {"--batches", "200", "--samples", "100000"};
            client.input("examples.jar", Files.readAllBytes(directory.resolve("examples.jar")));
            client.start(options).awaitProgress(1e-6).process().destroy();
            assertThat(client.awaitExit().status()).as(client.log()).isZero();
            client.start(options).awaitSuccess();
            assertThat(client.log()).contains("resuming");
            assertThat(client.read("pi.txt")).startsWith(References.hits(200, 100_000) + " ");
        }
    }
}
