package dev.baton.samples;

import static dev.baton.samples.WindowsJob.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.rules.FaultRule;
import dev.baton.testkit.Exit;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What ends the JVM inside the Windows launcher postpones the job, unless the app meant it. */
@Tag("long")
class LauncherUnderWine {
    private static final Exit POSTPONED = new Exit(Exit.Verdict.POSTPONED, 0);

    private static WindowsJob app() throws Exception {
        return new WindowsJob(Wine.troubledApp(), Wine.WORK.resolve("troubled data"));
    }

    @Test
    void theHeapFollowsTheMemoryBoundAndTheAppsJnaServesBoth() throws Exception {
        long bound = 300 << 20;
        try (WindowsJob job = app()) {
            job.client
                    .set("rsc_memory_bound", bound + ".000000")
                    .start("report")
                    .awaitSuccess();
            String[] found = job.client.read("found.txt").split(" ", -1);
            assertThat(Long.parseLong(found[0])).isBetween(bound * 9 / 10, bound);
            assertThat(found[1]).startsWith("4");
        }
    }

    @ParameterizedTest
    @CsvSource({"exit, ERROR, 3", "throw, ERROR, 1", "terminated, RESTART, 0"})
    void anOrderlyEndBeforeTheJobOpens(String how, Exit.Verdict verdict, int status) throws Exception {
        try (WindowsJob job = app()) {
            assertThat(job.client.start(how).awaitExit()).as(job.client::log).isEqualTo(new Exit(verdict, status));
        }
    }

    @ParameterizedTest
    @CsvSource({"crash, EXCEPTION_", "abort, SIGABRT"})
    void aCrashPostponesUntilItRecursWithNoProgress(String how, String cause) throws Exception {
        try (WindowsJob job = app()) {
            for (int tries = 0; tries <= FaultRule.DOUBTFUL_TRIES; tries++) {
                assertThat(job.client.start(how).awaitExit())
                        .as(job.client::log)
                        .isEqualTo(POSTPONED);
                assertThat(job.client.log()).contains(cause);
            }
            assertThat(job.client.start(how).awaitExit().verdict()).isEqualTo(Exit.Verdict.ERROR);
            assertThat(job.client.read("boinc_finish_called")).contains("The app crashed: " + cause);
        }
    }

    @Test
    void aStartThatKeepsFailingBacksOffAndInTheEndFails() throws Exception {
        try (WindowsJob job = WindowsJob.of(task("exit 0", ""), Wine.WORK.resolve("no archive"))) {
            try (var cabinets = Files.newDirectoryStream(job.client.project(), "*.cab")) {
                for (Path cabinet : cabinets) {
                    Files.writeString(cabinet, "not a cabinet");
                }
            }
            for (String delay : List.of("60", "120", "240")) {
                assertThat(job.client.start().awaitExit()).isEqualTo(POSTPONED);
                assertThat(job.client.read("boinc_temporary_exit").lines()).startsWith(delay);
            }
            Files.writeString(job.file("baton_starting"), FaultRule.TRIES + " 1\n");
            assertThat(job.client.start().awaitExit()).isEqualTo(new Exit(Exit.Verdict.ERROR, 206));
            assertThat(job.client.log()).contains("cannot be unpacked", "gave up after");
        }
    }

    @Test
    void theProjectsCppLibrariesDoNotReplaceTheRuntimes() throws Exception {
        try (WindowsJob job = WindowsJob.of(task("exit 0", ""), Wine.WORK.resolve("own libraries"))) {
            for (String name :
                    List.of("vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll", "java.dll", "net.dll")) {
                Files.copy(Wine.task(), job.client.project().resolve(name));
                Files.copy(Wine.task(), job.file(name));
            }
            job.client.start();
            job.finish();
        }
    }
}
