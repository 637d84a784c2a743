package dev.baton.runtime.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Job;
import dev.baton.JobStopped;
import dev.baton.Message;
import dev.baton.testkit.Exit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every way for a start to end, under both ways in. */
class EndingsIT extends AppHarness {
    static void summing(Job job) {
        job.log("the app runs");
        sum(job);
        job.finish(Message.notice("all added"));
    }

    @Test
    void quitAndTermSaveAndAFinishedJobSucceedsAgainAtOnce() throws IOException {
        var client = run("summing").environment("JAVA_TOOL_OPTIONS", "-Xlog:class+load:file=classes.txt");
        assertThat(working(client).quit()).isEqualTo(new Exit(Exit.Verdict.RESTART, 0));
        assertThat(client.report().checkpointCpu()).isPositive();
        assertThat(client.read("classes.txt"))
                .contains("dev.baton.engine.job.EngineJob")
                .doesNotContain("org.jocl", "jcuda.", "shims.opencl", "shims.cuda");
        working(client).process().destroy();
        assertThat(ends(client, Exit.Verdict.RESTART, "asked to terminate").status())
                .isZero();
        assertThat(client.read("sum")).isEmpty();
        finishSum(client);
        assertThat(client.log()).contains("resuming at step");

        int logged = client.log().length();
        assertThat(client.start().awaitSuccess().log().substring(logged)).doesNotContain("the app runs");
        assertThat(client.read("boinc_finish_called")).isEqualTo("0\nall added\nnotice\n");
    }

    @Test
    void abortSavesNothing() throws IOException {
        var client = working(run("summing"));
        assertThat(client.abort().status()).isEqualTo(194);
        assertThat(checkpoints(client)).isEmpty();
    }

    @Test
    void theJobSavesAndStopsWhenItsClientDies() throws IOException {
        Process standIn = new ProcessBuilder("cat").start();
        try {
            var client = working(run("summing").set("client_pid", standIn.pid()));
            standIn.destroy();
            ends(client, Exit.Verdict.RESTART, "the client has gone");
            assertThat(checkpoints(client)).hasSize(1);
        } finally {
            standIn.destroy();
        }
    }

    @Test
    void aSecondProcessWaitsForTheSlot() throws IOException {
        var first = working(run("summing"));
        var second = run("summing").start().awaitLog("waiting for another process to leave the slot");
        assertThat(second.reports()).isEmpty();
        first.quit();
        release(second).awaitSuccess();
        assertThat(second.log()).contains("resuming at step");
        assertThat(second.read("sum")).isEqualTo(String.valueOf(SUM_OF_STEPS));
    }

    static void stopsPolling(Job job) throws IOException {
        var value = job.state().longValue("value", 0);
        if (!job.state().restore()) {
            value.set(1);
            job.checkpoint();
            value.set(2);
            job.progress(0.5);
            hold();
        }
        job.finish(Message.of("value " + value.get()));
    }

    @Test
    void anAppThatStopsPollingIsCutOffAtItsLastCheckpoint() throws IOException {
        var client = open("stopsPolling").environment("JAVA_TOOL_OPTIONS", "-Dbaton.stop.seconds=1");
        working(client).quit();
        ends(client, Exit.Verdict.RESTART, "cut off at its last checkpoint");
        ends(client.start(), Exit.Verdict.SUCCESS, "value 1");
    }

    static void throwing(Job job) {
        throw new ArithmeticException("the app's own fault");
    }

    /** The app would wait for ever. */
    static void losesAWorker(Job job) {
        new Thread(() -> throwing(job)).start();
        hold();
    }

    /** The app would finish with the worker's share undone. */
    static void joinsADeadWorker(Job job) throws InterruptedException {
        Thread worker = new Thread(() -> throwing(job));
        worker.start();
        worker.join();
    }

    static void forgetsToFinish(Job job) {}

    static void failing(Job job) {
        job.fail(42, Message.notice("no good"));
    }

    static void neverRestores(Job job) {
        job.poll();
        job.state().longValue("value", 0);
        job.poll();
    }

    static void savesWithoutState(Job job) throws IOException {
        job.checkpoint();
    }

    @ParameterizedTest
    @CsvSource({
        "run, throwing, 1, at dev.baton.runtime.job.EndingsIT.throwing",
        "open, throwing, 1, at dev.baton.runtime.job.EndingsIT.throwing",
        "run, losesAWorker, 1, at dev.baton.runtime.job.EndingsIT.throwing",
        "run, joinsADeadWorker, 1, at dev.baton.runtime.job.EndingsIT.throwing",
        "open, forgetsToFinish, 1, closed without finish()",
        "run, failing, 42, failed: no good",
        "run, neverRestores, 1, call state().restore()",
        "run, savesWithoutState, 1, call state().restore()"
    })
    void aFaultIsAnError(String way, String app, int status, String logged) throws IOException {
        var client = client(way, app, 0).start();
        assertThat(ends(client, Exit.Verdict.ERROR, logged).status()).isEqualTo(status);
        assertThat(client.read("boinc_finish_called")).doesNotStartWith("0");
    }

    static void swallowsItsPostponement(Job job) {
        job.loop(STEPS, step -> {
            assertThat(step).isZero();
            job.log("step " + step);
            assertThatThrownBy(() -> job.postpone(Duration.ofMinutes(2), Message.notice("too hot")))
                    .isInstanceOf(JobStopped.class);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "open"})
    void catchingAPostponementDoesNotUndoIt(String way) throws IOException {
        var client = client(way, "swallowsItsPostponement", 0).start();
        ends(client, Exit.Verdict.POSTPONED, "postponed for 120 s");
        assertThat(client.read("boinc_temporary_exit")).isEqualTo("120\ntoo hot\nnotice\n");
        assertThat(client.log()).containsOnlyOnce("step ");
    }

    static void postponesInAWorker(Job job) {
        new Thread(() -> job.postpone(Duration.ofMinutes(2), Message.of("too hot"))).start();
        hold();
    }

    @Test
    void aWorkerThatPostponesEndsTheStart() throws IOException {
        ends(run("postponesInAWorker").start(), Exit.Verdict.POSTPONED, "postponed for 120 s");
    }

    static void writesAfterFinishing(Job job) {
        job.finish();
        job.output("no/such/folder").write("result");
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "open"})
    void aResultThatCannotBeWrittenIsNoSuccess(String way) throws IOException {
        ends(client(way, "writesAfterFinishing", 0).start(), Exit.Verdict.ERROR, "cannot be written");
    }

    static void watchesTheStatus(Job job) {
        job.progress(0.5);
        until(() -> job.client().status().stopping());
    }

    @Test
    void returningOnSeeingAStopIsNotFinishing() throws IOException {
        var client = run("watchesTheStatus");
        working(client).quit();
        assertThat(working(client).quit().verdict()).isEqualTo(Exit.Verdict.RESTART);
        assertThat(client.report().fraction()).isEqualTo(0.5);
    }

    static void outlivesItsJob(Job job) {
        job.finish();
        job.close();
        job.close();
        job.log("still here");
        hold();
    }

    @Test
    void termEndsAProcessThatOutlivesItsJob() throws IOException {
        var client = open("outlivesItsJob").start().awaitLog("still here");
        client.process().destroy();
        client.awaitSuccess();
    }

    static void zeroSteps(Job job) {
        job.loop(0, step -> job.fail(9, Message.of("a step ran")));
        assertThat(job.poll()).isTrue();
        assertThatThrownBy(job::checkpoint).hasMessageContaining("after the loop");
        assertThatThrownBy(() -> job.loop(1, step -> {})).hasMessageContaining("one loop");
        assertThatThrownBy(() -> job.state().longValue("late", 0)).hasMessageContaining("before loop()");
    }

    @Test
    void aLoopMayHaveNoSteps() throws IOException {
        assertThat(run("zeroSteps").start().awaitSuccess().report().fraction()).isEqualTo(1);
    }

    static void pollsAfterTheLoop(Job job) {
        sum(job);
        job.log("after the loop");
        until(() -> !job.poll());
    }

    @Test
    void aStopAfterTheLoopIsStillAStop() throws IOException {
        var client = release(run("pollsAfterTheLoop")).start().awaitLog("after the loop");
        assertThat(client.quit().verdict()).isEqualTo(Exit.Verdict.RESTART);
        assertThat(checkpoints(client)).isEmpty();
    }

    static void meetsAFullDisk(Job job) throws IOException {
        Files.writeString(Path.of("/dev/full"), "the app's own file");
    }

    @Test
    void aFullDiskUnderTheAppsOwnFilePostpones() throws IOException {
        ends(run("meetsAFullDisk").start(), Exit.Verdict.POSTPONED, "No space left on device");
    }

    static void hasASlowTimer(Job job) {
        job.client().everySecond(() -> {
            job.log("the timer is stuck");
            until(() -> false);
        });
        sum(job);
    }

    @Test
    void aStuckTimerDoesNotHoldUpAQuit() throws IOException {
        var client = working(run("hasASlowTimer")).awaitLog("the timer is stuck");
        assertThat(client.quit()).isEqualTo(new Exit(Exit.Verdict.RESTART, 0));
        assertThat(checkpoints(client)).hasSize(1);
    }

    static void interruptsAWorker(Job job) throws InterruptedException {
        job.progress(0.5);
        until(() -> job.client().status().suspended());
        Thread worker = new Thread(() -> {
            Thread.currentThread().interrupt();
            job.log("waiting");
            job.awaitResume();
            job.log("still interrupted: " + Thread.interrupted());
        });
        worker.start();
        worker.join();
    }

    @Test
    void interruptingAWorkerDoesNotStopTheJob() throws IOException {
        var client =
                working(run("interruptsAWorker")).suspend().awaitLog("waiting").resume();
        ends(client, Exit.Verdict.SUCCESS, "still interrupted: true");
    }

    static void savesFromTwoThreads(Job job) throws IOException {
        job.state()
                .bytes(
                        "own",
                        out -> assertThatThrownBy(() -> CompletableFuture.runAsync(() -> job.loop(1, step -> {}))
                                        .join())
                                .hasMessageContaining("one thread at a time"),
                        in -> {});
        job.state().restore();
        job.checkpoint();
    }

    @Test
    void aSecondThreadAtTheStateIsRefused() throws IOException {
        assertThat(checkpoints(run("savesFromTwoThreads").start().awaitSuccess()))
                .hasSize(1);
    }
}
