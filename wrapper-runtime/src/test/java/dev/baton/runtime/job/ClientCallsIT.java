package dev.baton.runtime.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Client;
import dev.baton.Job;
import dev.baton.Message;
import dev.baton.testkit.Exit;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What an app can ask of the client and tell it. */
class ClientCallsIT extends AppHarness {
    static void sends(Job job) {
        Client client = job.client();
        client.trickleUp("a&b", "<n>1</n>");
        client.trickleUp("second", "<n>2</n>");
        client.webGraphics(URI.create("http://localhost:1/?a=1&b=2"));
        client.remoteDesktop("localhost:2");
        client.wantNetwork(true);
        client.wantToCompute(true);
        client.operations(3, 4);
        client.otherProcess(5);
        client.operationsPerCpuSecond(6, 7);
        client.workingSet(8);
        job.state().appended("rows");
        job.state().restore();
        assertThatThrownBy(() -> client.upload("rows")).hasMessageContaining("appended to");
        assertThatThrownBy(() -> client.upload("absent")).hasMessageContaining("is missing");
        job.output("part").write("first part");
        assertThat(client.uploadStatus("part")).isEmpty();
        client.upload("part");
        until(() -> client.uploadStatus("part").isPresent());
        assertThat(client.uploadStatus("part")).hasValue(0);
        client.trickleUp("last", "sent just before the end");
    }

    @Test
    void everythingSentArrives() throws IOException {
        var client = run("sends");
        Path part = client.output("part");
        client.start().awaitSuccess();
        assertThat(part).hasContent("first part");
        assertThat(client.messages())
                .containsSubsequence(
                        "<variety>a&amp;b</variety>\n<n>1</n>",
                        "<variety>second</variety>\n<n>2</n>",
                        "<variety>last</variety>\nsent just before the end")
                .contains(
                        "<web_graphics_url>http://localhost:1/?a=1&b=2</web_graphics_url>",
                        "<remote_desktop_addr>localhost:2</remote_desktop_addr>")
                .hasSize(5);
        assertThat(client.report().message())
                .contains("<want_network>1<", "<sporadic_ac>2<", "<fpops_cumulative>3.0<")
                .contains(
                        "<intops_cumulative>4.0<",
                        "<other_pid>5<",
                        "<fpops_per_cpu_sec>6.0<",
                        "<intops_per_cpu_sec>7.0<",
                        "<wss>8<");
    }

    static void listens(Job job) throws IOException {
        Client client = job.client();
        assertThat(client.standalone()).isFalse();
        assertThat(job.arguments()).endsWith("listens", "extra");
        assertThat(job.cpuCount()).isEqualTo(3);
        assertThat(job.cpuTime()).isGreaterThanOrEqualTo(Duration.ofSeconds(100));
        assertThat(job.elapsedTime()).isGreaterThanOrEqualTo(Duration.ofSeconds(200));
        assertThat(Files.readString(job.input("in"))).isEqualTo("contents");
        assertThatThrownBy(() -> job.input("absent")).hasMessageContaining("the input file absent is missing");
        assertThat(client.initData().preference("colour")).hasValue("red");
        assertThat(client.trickleDown()).isEmpty();
        AtomicInteger seconds = new AtomicInteger();
        client.everySecond(() -> {
            throw new AssertionError("a faulty timer");
        });
        client.everySecond(seconds::incrementAndGet);
        job.log("my key is " + client.initData().text("authenticator").orElseThrow());
        until(() -> client.initData().preference("colour").equals(Optional.of("blue")));
        assertThat(client.trickleDown()).hasValue("news");
        assertThat(client.trickleDown()).isEmpty();
        until(() -> seconds.get() > 0 && client.status().workingSet() > 0);
        assertThat(client.status()).isEqualTo(new Client.Status(false, false, true, 6, 7, Client.Sporadic.COMPUTING));
    }

    @Test
    void everythingToldIsHeard() throws IOException {
        var client = run("listens").set("ncpus", 3).set("wu_cpu_time", 100).set("starting_elapsed_time", 200);
        client.set("authenticator", "0123456789abcdef").set("project_preferences", "<colour>red</colour>");
        client.heartbeat(
                "<heartbeat/><wss>6</wss><max_wss>7</max_wss><network_suspended/><sporadic_ca>3</sporadic_ca>");
        client.input("in", "contents");
        client.start("extra", "--device", "-1").awaitLog("my key is [hidden]");
        client.trickleDown("news").set("project_preferences", "<colour>blue</colour>");
        assertThat(client.reread().awaitSuccess().log()).containsOnlyOnce("a faulty timer");
    }

    static void alone(Job job) {
        assertThat(job.client().standalone()).isTrue();
        assertThat(job.cpuCount()).isEqualTo(Runtime.getRuntime().availableProcessors());
        job.client().trickleUp("unheard", "");
        job.output("result").write("done");
        job.client().upload("result");
    }

    @Test
    void withNoClientNothingIsSent() throws IOException, InterruptedException {
        Process process = new ProcessBuilder(StandInClient.javaCommand(
                        directory, AppHarness.class, "run", getClass().getName(), "alone"))
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        assertThat(process.getInputStream()).asString(UTF_8).contains("finished");
        assertThat(process.waitFor()).isZero();
        assertThat(directory.resolve("result")).hasContent("done");
        assertThat(directory).isDirectoryNotContaining("glob:**/{trickle_up.xml,boinc_ufr_*}");
    }

    private static final int BURST = 30;

    /** Sends far more than the client can take before the start is over. */
    static void sendsABurst(Job job) throws IOException {
        if (!job.state().restore()) {
            job.output("part").write("first part");
            IntStream.range(0, BURST).forEach(number -> job.client().trickleUp("burst", "message " + number));
            job.client().upload("part");
            job.checkpoint();
            job.postpone(Duration.ofSeconds(1), Message.of("not done yet"));
        }
        until(() -> job.client().uploadStatus("part").isPresent());
        IntStream.range(BURST, 2 * BURST).forEach(number -> job.client().trickleUp("burst", "message " + number));
    }

    @Test
    void whatWasSentBeforeACheckpointOrTheFinishArrivesOnceAndInOrder() throws IOException {
        var client = run("sendsABurst");
        ends(client.start(), Exit.Verdict.POSTPONED, "not done yet");
        assertThat(client.messages()).hasSizeLessThan(BURST);
        assertThat(client.start().awaitSuccess().messages())
                .isEqualTo(IntStream.range(0, 2 * BURST)
                        .mapToObj(number -> "<variety>burst</variety>\nmessage " + number)
                        .toList());
    }

    static void readsMail(Job job) throws IOException {
        var letters = job.state().longValue("letters", 0);
        if (!job.state().restore()) {
            until(() -> job.client()
                    .trickleDown()
                    .map(text -> {
                        letters.add(text.length());
                        return true;
                    })
                    .orElse(false));
            job.log("read it");
            hold();
            job.checkpoint();
            job.postpone(Duration.ofSeconds(1), Message.of("saved"));
        }
        job.finish(
                Message.of(letters.get() + " letters, and then " + job.client().trickleDown()));
    }

    @Test
    void aMessageFromTheServerComesAgainUntilACheckpointHoldsItsEffect() throws IOException {
        var client = run("readsMail").start().trickleDown("news").awaitLog("read it");
        client.kill();
        ends(release(client).start(), Exit.Verdict.POSTPONED, "saved");
        ends(client.start(), Exit.Verdict.SUCCESS, "4 letters, and then Optional.empty");
    }

    static void awaitsAPreference(Job job) {
        job.log("waiting for blue");
        until(() -> job.client().initData().preference("colour").equals(Optional.of("blue")));
    }

    @Test
    void preferencesThatChangeWithNoMessageAreSeen() throws IOException {
        var client = run("awaitsAPreference")
                .set("project_preferences", "<colour>red</colour>")
                .start()
                .awaitLog("waiting for blue");
        Files.writeString(
                client.slot().resolve("init_data.xml"),
                client.read("init_data.xml").replace("red</colour>", "blue</colour>"));
        client.awaitSuccess();
    }
}
