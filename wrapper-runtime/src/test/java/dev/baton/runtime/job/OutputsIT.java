package dev.baton.runtime.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Job;
import dev.baton.testkit.Exit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Results that replace what the job needs, and results that an earlier start left. */
class OutputsIT extends AppHarness {
    static void addsInPlace(Job job) throws IOException {
        var value = job.state().longValue("value", Long.parseLong(Files.readString(job.input("x"))));
        job.loop(100, step -> value.add(1));
        job.output("x").write(String.valueOf(value.get()));
        assertThat(job.resolve("x")).hasContent("100");
        assertThatThrownBy(() -> job.client().upload("x")).hasMessageContaining("is an input too");
        job.log("written");
        hold();
        job.finish();
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "open"})
    void anInputIsReplacedOnlyWhenTheJobHasFinished(String way) throws IOException {
        var client = client(way, "addsInPlace", 0);
        Path x = client.input("x", "0");
        client.start().awaitLog("written").kill();
        assertThat(x).hasContent("0");
        release(client).start().awaitSuccess();
        assertThat(x).hasContent("100");
        client.start().awaitSuccess();
        assertThat(x).hasContent("100");
        assertThat(client.project()).isDirectoryNotContaining("glob:**.baton-*");
    }

    @Test
    void anAbortedJobLeavesNothingInTheProjectsDirectory() throws IOException {
        var client = run("writesEarly");
        Path early = client.input("early", "old");
        working(client).abort();
        assertThat(early).hasContent("old");
        assertThat(client.project()).isDirectoryNotContaining("glob:**.baton-*");
    }

    static void appendsToItsInput(Job job) throws IOException {
        String before = Files.readString(job.input("log"));
        job.state().appended("log").append(before + "+");
        sum(job);
    }

    @Test
    void anAppendedOutputDoesNotCutItsInput() throws IOException {
        var client = run("appendsToItsInput");
        Path log = client.input("log", "given");
        working(client).quit();
        assertThat(log).hasContent("given");
        finishSum(client);
        assertThat(log).hasContent("given+");
        assertThat(client.log()).contains("resuming at step");
    }

    static void writesEarly(Job job) {
        job.loop(STEPS, step -> {
            if (step == 0) {
                job.output("early").write("new");
            } else if (step == STEPS - 1) {
                assertThat(job.resolve("early")).hasContent("new");
            }
            pace();
        });
    }

    @Test
    void aResultFromBeforeTheCheckpointStillTakesEffect() throws IOException {
        var client = run("writesEarly");
        Path early = client.input("early", "old");
        working(client).quit();
        release(client).start().awaitSuccess();
        assertThat(early).hasContent("new");
    }

    /** Reports a find that only a miscomputation makes. */
    static void findsSomething(Job job) {
        var valid = new AtomicBoolean(true);
        var faulty = new AtomicBoolean(System.getenv("FAULT") != null);
        job.state().check(() -> valid.getAndSet(true));
        job.loop(1, step -> {
            if (faulty.getAndSet(false)) {
                job.output("found").write("a false find");
                job.log("found it");
                valid.set(false);
                hold();
            }
        });
    }

    @Test
    void aResultOfWorkThatWasUndoneIsTakenBack() throws IOException {
        var client = run("findsSomething").environment("FAULT", "1");
        Path found = client.output("found");
        client.start().awaitLog("found it").kill();
        assertThat(found).exists();
        client.environment("FAULT", "").start().awaitSuccess();
        assertThat(found).doesNotExist();

        var rolledBack = release(client("run", "findsSomething", 1)).environment("FAULT", "1");
        ends(rolledBack.start(), Exit.Verdict.SUCCESS, "rollback 1 of 3");
        assertThat(rolledBack.slot().resolve("found")).doesNotExist();
    }

    static void namesOneFileTwice(Job job) {
        job.output("a");
        job.output("./a");
        job.state().appended("rows");
        assertThatThrownBy(() -> job.output("rows")).hasMessageContaining("would both be written");
        job.output("b");
    }

    @Test
    void twoResultsInOneFileAreRefused() throws IOException {
        var client = run("namesOneFileTwice");
        client.output("a");
        Files.copy(client.slot().resolve("a"), client.slot().resolve("b"));
        ends(client.start(), Exit.Verdict.ERROR, "the results a and b would both be written");
    }

    static void namesItsResult(Job job) {
        job.output("out").write(job.client().initData().text("result_name").orElseThrow());
    }

    @Test
    void anotherResultsFinishDoesNotCount() throws IOException {
        var client = run("namesItsResult");
        for (String result : List.of("first", "second")) {
            assertThat(client.set("result_name", result).start().awaitSuccess().read("out"))
                    .isEqualTo(result);
        }
    }
}
