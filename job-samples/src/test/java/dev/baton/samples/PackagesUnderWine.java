package dev.baton.samples;

import static dev.baton.samples.WindowsJob.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.io.Durable;
import dev.baton.testkit.Exit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The launcher, its runtime and the job's files meet trouble on a volunteer's computer. */
@Tag("long")
class PackagesUnderWine {
    private static final String JOB = task("exit 0", "");

    private static Path data(String name) {
        return Wine.WORK.resolve(name);
    }

    private static String run(Path data) throws Exception {
        try (WindowsJob job = WindowsJob.of(JOB, data)) {
            job.client.start();
            job.finish();
            return job.client.log();
        }
    }

    private static Path inProject(Path data, String pattern) throws IOException {
        return Durable.list(data.resolve("projects/test")).stream()
                .filter(file -> file.getFileName().toString().matches(pattern))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void jobsThatStartTogetherUnpackOnceAndRemoveAnOldRuntime() throws Exception {
        Path data = data("together");
        Path old = Files.createDirectories(data.resolve("projects/test/baton-runtime_0123456789ab/bin"));
        Files.writeString(old.resolve("java.dll"), "old");
        try (WindowsJob one = WindowsJob.of(JOB, data);
                WindowsJob two = WindowsJob.of(JOB, data)) {
            one.client.start();
            two.client.start();
            one.finish();
            two.finish();
            assertThat(one.client.log() + two.client.log() + run(data)).containsOnlyOnce("unpacking");
        }
        assertThat(old.getParent()).doesNotExist();
    }

    @Test
    void aRuntimeWithNoArchiveStaysWhileAJobRunsOnIt() throws Exception {
        Path data = data("two versions");
        Path runtime;
        try (WindowsJob app = new WindowsJob(Wine.linkedApp(), data)) {
            app.client.start().awaitProgress(1e-6);
            runtime = inProject(data, "baton-runtime_\\w+");
            Files.delete(inProject(data, ".*\\.cab"));
            run(data);
            assertThat(runtime.resolve("lib/tzdb.dat")).exists();
            app.go("app");
            app.finish();
        }
        assertThat(run(data)).doesNotContain("unpacking");
        assertThat(runtime).doesNotExist();
    }

    @Test
    void aKillWhileUnpackingAndADamagedRuntimeAreRepaired() throws Exception {
        Path data = data("damaged");
        try (WindowsJob job = WindowsJob.of(JOB, data)) {
            job.client.start().awaitLog("unpacking");
            job.end("kill");
        }
        run(data);
        Path runtime = inProject(data, "baton-runtime_\\w+");
        Files.write(runtime.resolve("lib/modules"), new byte[100]);
        assertThat(run(data)).contains("unpacking");

        // Damage that keeps a file's size and time shows only when the JVM fails to start, which must not be an error.
        for (String name : List.of("bin/server/jvm.dll", "lib/modules", "bin/jnidispatch.dll")) {
            Path file = runtime.resolve(name);
            FileTime time = Files.getLastModifiedTime(file);
            Files.setLastModifiedTime(Files.write(file, new byte[(int) Files.size(file)]), time);
            try (WindowsJob job = WindowsJob.of(JOB, data)) {
                assertThat(job.client.start().awaitExit())
                        .as(() -> name + "\n" + job.client.log())
                        .isEqualTo(new Exit(Exit.Verdict.POSTPONED, 0));
                assertThat(job.client.start().awaitSuccess().log()).contains("unpacking");
            }
        }
    }

    @Test
    void aDamagedArchivePostponesTheJobWithANotice() throws Exception {
        Path data = data("cut short");
        try (WindowsJob job = WindowsJob.of(JOB, data)) {
            Path archive = inProject(data, ".*\\.cab");
            Files.write(archive, Arrays.copyOf(Files.readAllBytes(archive), 5_000_000));
            assertThat(job.client.start().awaitExit()).isEqualTo(new Exit(Exit.Verdict.POSTPONED, 0));
            assertThat(job.client.read("boinc_temporary_exit")).contains("cannot be unpacked", "notice");
        }
    }

    @Test
    void aSecondStartWaitsForTheSlotsLock() throws Exception {
        try (WindowsJob job = WindowsJob.of(task("sum a", ""))) {
            job.hold("boinc_lockfile");
            job.client.start().awaitLog("waiting for another process");
            assertThat(job.file("a.starts")).doesNotExist();
            job.go("holder");
            job.go("a");
            job.finish();
            assertThat(job.output()).containsExactly("a 5050");
        }
    }

    @Test
    void aRenameWaitsForAVirusScanner() throws Exception {
        try (WindowsJob job = new WindowsJob(Wine.linkedApp(), Wine.DATA)) {
            job.hold("sum.txt");
            job.go("app");
            job.client
                    .start()
                    .await(
                            "the result is written",
                            () -> job.file("sum.txt.baton-new").toFile().length() > 0);
            job.awaitBeats("holder", "holder", "holder");
            assertThat(job.file("sum.txt")).isEmptyFile();
            job.go("holder");
            job.finish();
            assertThat(job.client.read("sum.txt")).startsWith("199990000");
        }
    }

    @Test
    void aSaveWaitsForAVirusScanner() throws Exception {
        try (WindowsJob job = WindowsJob.of(task("wait a", "") + task("wait b", "") + task("exit 0", ""))) {
            job.go("a");
            job.client.start();
            job.awaitBeats("b");
            job.hold("wrapper_checkpoint.txt");
            job.go("b");
            job.client.await("the task ends", () -> job.client.log().split("ended with", -1).length == 3);
            job.awaitBeats("holder", "holder", "holder");
            job.go("holder");
            job.finish();
            assertThat(job.client.read("wrapper_checkpoint.txt")).startsWith("3 ");
        }
    }
}
