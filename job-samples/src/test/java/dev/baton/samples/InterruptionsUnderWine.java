package dev.baton.samples;

import static dev.baton.samples.WindowsJob.task;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.Exit;
import dev.baton.testkit.Place;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Packaged jobs meet all that a Windows client does to them. */
class InterruptionsUnderWine {
    private static final Exit RESTART = new Exit(Exit.Verdict.RESTART, 0);

    private static String sum(String name) {
        return task(
                "sum " + name,
                "<checkpoint_filename>" + name + ".saved</checkpoint_filename>"
                        + "<fraction_done_filename>progress</fraction_done_filename>");
    }

    @Test
    void severalTasksSurviveSuspendResumeQuitAndKill() throws Exception {
        try (WindowsJob job = WindowsJob.of(sum("a") + sum("b") + sum("c"))) {
            job.client.start().awaitProgress(0.16);
            job.awaitBeats("a", "a.child");
            assertThat(job.processes()).as("client, wrapper, task and child").hasSizeGreaterThanOrEqualTo(4);

            // Windows counts suspensions, and one resume must undo any number of them.
            job.client.suspend().suspend();
            job.awaitQuiet("a", "a.child");
            job.client.resume();
            job.awaitBeats("a", "a.child");
            job.go("a");
            job.awaitBeats("b", "b.child");
            assertThat(job.quit()).isEqualTo(RESTART);

            job.client.start();
            job.awaitBeats("b", "b.child");
            job.go("b");
            job.awaitBeats("c", "c.child");
            assertThat(job.end("kill")).isEqualTo(RESTART);

            job.client.start();
            job.awaitBeats("c", "c.child");
            job.client.suspend();
            job.awaitQuiet("c", "c.child");
            assertThat(job.end("kill")).isEqualTo(RESTART);

            job.go("c");
            job.client.start();
            job.finish();
            assertThat(job.output()).containsExactly("a 5050", "b 5050", "c 5050");
            assertThat(List.of("a", "b", "c"))
                    .map(name -> job.client.read(name + ".starts"))
                    .containsExactly("1 ", "1 51 ", "1 51 51 ");
        }
    }

    @Test
    void aLinkedAppSurvivesSuspendResumeQuitAndKill() throws Exception {
        try (WindowsJob job = new WindowsJob(Wine.linkedApp(), Wine.DATA)) {
            String[] words = {"two words", "Łódź"};
            Path result = job.client.output("sum.txt");
            job.client.start(words).awaitCheckpoint().suspend();
            job.awaitQuiet("app");
            job.client.resume();
            job.awaitBeats("app");
            assertThat(job.quit()).isEqualTo(RESTART);

            long done = job.beats("app");
            job.client.start(words).awaitLog("resuming at step " + done + ",").awaitCheckpoint();
            assertThat(job.end("kill")).isEqualTo(RESTART);
            assertThat(result).doesNotExist();

            job.go("app");
            job.client.start(words);
            job.finish();
            assertThat(job.client.log().lines())
                    .filteredOn(line -> line.contains("resuming at step"))
                    .hasSize(2);
            assertThat(result).content(UTF_8).isEqualTo(GatedSum.STEPS * (GatedSum.STEPS - 1) / 2 + " two words|Łódź");
        }
    }

    @Test
    void theGpuSampleStartsOverCleanlyOnAnotherDevice() throws Exception {
        try (WindowsJob job = new WindowsJob(Wine.wrapper(), Wine.DATA)) {
            Path result = job.client.output("result.txt");
            job.client.moveTo(Place.gpu("NVIDIA", 0)).start();
            job.client.await("a restart file", () -> Files.exists(job.file("restart.chk")));
            assertThat(job.quit()).isEqualTo(RESTART);
            assertThat(result).content().startsWith("frame 1:");

            job.client.moveTo(Place.gpu("NVIDIA", 1)).start();
            job.finish();
            // A task's own words can reach the log before the line that says it has started.
            assertThat(job.client.log())
                    .containsSubsequence("--device 0", "--device 1", "starting over", "--device 1")
                    .containsSubsequence("client asked it to quit", "on a different device", "starting over");
            List<String> unbroken = new ArrayList<>();
            for (int step = 1, seed = 1, position = 0; step <= 4_000_000; step++) {
                seed = seed * 1664525 + 1013904223;
                position += seed < 0 ? 1 : -1;
                if (step % 40_000 == 0) {
                    unbroken.add("frame " + step / 40_000 + ": " + position);
                }
            }
            assertThat(Files.readAllLines(result)).isEqualTo(unbroken);
        }
    }

    @Test
    void aLogOffActsAsAQuitAndSoDoesTheDeathOfTheClient() throws Exception {
        try (WindowsJob job = WindowsJob.of(sum("a"))) {
            // A client that may not make a global mapping makes a local one.
            job.client.environment("LOCAL_MAPPING", "1");
            for (String request : List.of("log-off", "die")) {
                job.client.start().awaitProgress(0.5);
                job.awaitBeats("a", "a.child");
                assertThat(job.end(request)).isEqualTo(RESTART);
            }
            assertThat(job.client.log()).containsSubsequence("asked to terminate", "the client has gone");
        }
    }
}
