package dev.baton.runtime.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Job;
import dev.baton.Message;
import dev.baton.State;
import dev.baton.testkit.Exit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When the state is saved, and when it is not. */
class SavingIT extends AppHarness {
    @Test
    void aLongSuspensionSavesAndThrottlingDoesNot() throws IOException {
        var client = run("announcesSuspensions");
        working(client);
        for (int i = 1; i <= 3; i++) {
            client.suspend().awaitLog("suspension " + i).resume().awaitLog("resumption " + i);
        }
        assertThat(checkpoints(client)).isEmpty();
        client.quit();
        client.environment("JAVA_TOOL_OPTIONS", "-Dbaton.suspension.millis=100");
        working(client).suspend().awaitCheckpoint();
        double fraction = client.report().fraction();
        client.kill();
        finishSum(client);
        assertThat(client.log()).contains("resuming at step " + Math.round(fraction * STEPS) + ",");
    }

    static void announcesSuspensions(Job job) {
        Thread watcher = new Thread(() -> {
            for (int i = 1; ; i++) {
                until(() -> job.client().status().suspended());
                job.log("suspension " + i);
                job.awaitResume();
                job.log("resumption " + i);
            }
        });
        watcher.start();
        sum(job);
    }

    static void savesSeldom(Job job) {
        job.minCheckpointPeriod(Duration.ofHours(1));
        job.state().restore();
        until(() -> job.poll() && job.elapsedTime().toMillis() > 500);
        assertThat(Path.of("baton_state/app")).doesNotExist();
        job.minCheckpointPeriod(Duration.ZERO);
        until(job::pollWanted);
        job.poll();
    }

    @Test
    void theAppsMinimumPeriodOverridesAShorterOne() throws IOException {
        var client = run("savesSeldom").set("checkpoint_period", 0.01).start();
        assertThat(checkpoints(client.awaitSuccess())).hasSize(1);
    }

    static void critical(Job job) {
        var value = job.state().longValue("value", 0);
        if (job.state().restore()) {
            job.finish(Message.of("value " + value.get()));
            return;
        }
        try (var outer = job.critical()) {
            job.critical().close();
            value.set(1);
            job.progress(0.5);
            until(() -> job.client().status().suspended());
            job.awaitResume();
            job.log("not suspended: " + job.poll());
            until(() -> job.client().status().stopping());
            job.log("not stopped: " + job.poll());
            job.log("not saved: " + Files.notExists(Path.of("baton_state/app")));
            value.set(2);
        }
        job.log("goes on: " + job.poll());
    }

    @Test
    void aCriticalSectionHoldsOffSuspensionStopAndSave() throws IOException {
        var client = open("critical").set("checkpoint_period", 0.01);
        working(client).suspend().awaitLog("not suspended: true").quit();
        assertThat(client.log()).contains("not stopped: true", "not saved: true", "goes on: false");
        ends(client.start(), Exit.Verdict.SUCCESS, "value 2");
    }

    static void failsToSave(Job job) throws IOException {
        var value = job.state().longValue("value", 0);
        if (job.state().restore()) {
            job.finish(Message.of("value " + value.get()));
            return;
        }
        value.set(1);
        job.checkpoint();
        Files.createDirectories(Path.of("baton_state/app/checkpoint-0000000002.baton-tmp/in the way"));
        hold();
        value.set(2);
        assertThatThrownBy(job::checkpoint).isInstanceOf(IOException.class);
        until(() -> !job.poll());
    }

    @Test
    void aFailedWriteKeepsThePreviousCheckpointAndIsNotAnnounced() throws IOException {
        var client = run("failsToSave").start();
        client.await("the first checkpoint", () -> client.report().checkpointCpu() > 0);
        double announced = client.report().checkpointCpu();
        release(client).awaitLog("the checkpoint could not be written, so the one before it stays");
        assertThat(client.quit().verdict()).isEqualTo(Exit.Verdict.RESTART);
        assertThat(client.report().checkpointCpu()).isEqualTo(announced);
        ends(client.start(), Exit.Verdict.SUCCESS, "value 1");
    }

    static void dependent(Job job) {
        job.input("in");
        job.state().version(System.getenv("VERSION"));
        sum(job);
    }

    @Test
    void aCheckpointOfOtherWorkIsNotUsed() throws IOException {
        var client = run("dependent").environment("VERSION", "1");
        client.input("in", "first");
        working(client).quit();
        working(client.environment("VERSION", "2")).quit();
        client.input("in", "second");
        working(client).quit();
        finishSum(client.set("wu_name", "next"));
        assertThat(client.log())
                .containsSubsequence("another state version", "another input", "another workunit")
                .doesNotContain("resuming");
    }

    /** Counts to ten with a row for each, miscomputing at the eighth as often as it is told to. */
    private static Job.Step miscounting(Job job, State.LongValue count) {
        var rows = job.state().appended("rows");
        var faults = new AtomicInteger(Integer.parseInt(System.getenv("FAULTS")));
        rows.append("rows:");
        job.state().check(() -> count.get() <= 10);
        return step -> {
            count.add(step == 7 && faults.getAndDecrement() > 0 ? 100 : 1);
            rows.append(" " + count.get());
        };
    }

    static void loopsWithFaults(Job job) {
        job.loop(10, miscounting(job, job.state().longValue("count", 0)));
    }

    static void pollsWithFaults(Job job) throws IOException {
        var count = job.state().longValue("count", 0);
        Job.Step body = miscounting(job, count);
        job.state().restore();
        while (job.poll() && count.get() < 10) {
            body.run(count.get());
            if (count.get() == 5 || (count.get() > 10 && System.getenv("SAVE_FAULTS") != null)) {
                job.checkpoint();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"loopsWithFaults", "pollsWithFaults"})
    void aFailedCheckRollsBackThreeTimesAndNoMore(String app) throws IOException {
        var client = run(app).environment("SAVE_FAULTS", "1").environment("FAULTS", "4");
        ends(client.start(), Exit.Verdict.ERROR, "after each of 3 rollbacks");
        ends(client.environment("FAULTS", "3").start(), Exit.Verdict.SUCCESS, "rollback 3 of 3");
        assertThat(client.read("rows")).isEqualTo("rows: 1 2 3 4 5 6 7 8 9 10");
    }

    @Test
    void aPollingAppsFinalStateIsCheckedWithTheSameBound() throws IOException {
        var client = run("pollsWithFaults").environment("FAULTS", "1");
        for (int i = 0; i < 3; i++) {
            ends(client.start(), Exit.Verdict.POSTPONED, "The final state failed its check");
        }
        ends(client.start(), Exit.Verdict.ERROR, "after each of 3 rollbacks");
        client.environment("FAULTS", "0").start().awaitSuccess();
        assertThat(client.read("rows")).isEqualTo("rows: 1 2 3 4 5 6 7 8 9 10");
    }

    /** Never polls. Its second check is the one that passes. */
    static void checksOnly(Job job) throws IOException {
        job.state()
                .check(() -> System.getenv("FAULT") == null)
                .check(() -> true)
                .restore();
        if ("early".equals(System.getenv("FAULT"))) {
            job.checkpoint();
        }
    }

    @Test
    void aFailedCheckWithNoCheckpointStartsOver() throws IOException {
        var client = run("checksOnly");
        ends(client.environment("FAULT", "early").start(), Exit.Verdict.POSTPONED, "no checkpoint to go back to");
        ends(client.environment("FAULT", "late").start(), Exit.Verdict.POSTPONED, "The final state failed its check");
        client.environment("FAULT", "").start().awaitSuccess();
    }

    /** Workers run freely, and meet only when the job wants them to. */
    static void workers(Job job) {
        long[] next = job.state().host("next", new long[] {0, 1, 2});
        long[] sums = job.state().host("sums", new long[3]);
        job.state().restore();
        while (Arrays.stream(next).anyMatch(n -> n < STEPS)) {
            if (!job.poll()) {
                return;
            }
            IntStream.range(0, 3).parallel().forEach(worker -> {
                while (next[worker] < STEPS && !job.pollWanted()) {
                    sums[worker] += next[worker];
                    pace();
                    next[worker] += 3;
                    job.progress((double) next[worker] / STEPS);
                }
            });
        }
        job.output("sum").write(String.valueOf(Arrays.stream(sums).sum()));
    }

    @Test
    void workerThreadsMeetToSaveAndToStop() throws IOException {
        var client = run("workers").set("checkpoint_period", 0.2);
        working(client).awaitCheckpoint().kill();
        assertThat(working(client).quit().verdict()).isEqualTo(Exit.Verdict.RESTART);
        finishSum(client);
        assertThat(client.log()).containsSubsequence("resuming at", "resuming at");
    }

    static void failsWhileUnableToSave(Job job) throws IOException {
        var valid = new AtomicBoolean(true);
        job.state().check(valid::get).restore();
        job.poll();
        job.checkpoint();
        Files.createDirectories(Path.of("baton_state/app/checkpoint-0000000003.baton-tmp/in the way"));
        for (int round = 0; round < 10; round++) {
            valid.set(true);
            assertThatThrownBy(job::checkpoint).isInstanceOf(IOException.class);
            valid.set(false);
            try {
                job.checkpoint();
            } catch (IOException stillFull) {
                job.log("round " + round);
            }
        }
        valid.set(true);
    }

    @Test
    void aCheckThatPassesWithoutASaveDoesNotRenewTheBound() throws IOException {
        ends(run("failsWhileUnableToSave").start(), Exit.Verdict.ERROR, "after each of 3 rollbacks");
    }

    static void appends(Job job) {
        var rows = job.state().appended("rows");
        job.loop(STEPS, step -> {
            rows.append(step + "\n");
            pace();
        });
    }

    @Test
    void anAppendedOutputIsCutBackOrIfItWasDamagedMadeAgain() throws IOException {
        var client = run("appends");
        Path rows = client.output("rows");
        working(client).quit();
        Files.writeString(rows, "X", StandardOpenOption.WRITE);
        working(client).quit();
        assertThat(client.log()).contains("rows no longer starts with what had been written", "starting over");
        Files.writeString(rows, "half a ro", StandardOpenOption.APPEND);
        assertThat(release(client).start().awaitSuccess().log()).contains("resuming at step");
        assertThat(Files.readString(rows))
                .isEqualTo(IntStream.range(0, STEPS).mapToObj(n -> n + "\n").collect(Collectors.joining()));
    }
}
