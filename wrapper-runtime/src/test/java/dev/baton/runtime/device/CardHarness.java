package dev.baton.runtime.device;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Api;
import dev.baton.Baton;
import dev.baton.ElementType;
import dev.baton.Job;
import dev.baton.testkit.Exit;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs jobs on a {@link Card}. The usual one adds up its step numbers, so a step lost or repeated shows. */
abstract class CardHarness {
    static final int STEPS = 20_000;
    static final int ITEMS = 64;
    static final String ADD_CL =
            "kernel void add(global long *sums, long number) { sums[get_global_id(0)] += number * (get_global_id(0) + 1); }";

    private final List<StandInClient> clients = new ArrayList<>();

    @TempDir
    Path directory;

    Card card;

    @BeforeEach
    void makeCard() throws IOException {
        card = new Card(directory);
    }

    @AfterEach
    void endJobs() {
        clients.forEach(StandInClient::close);
    }

    /** All that the stand-in driver reads of the kernel. */
    static String addPtx(String version, int capability) {
        return ".version %s\n.target sm_%d\n.visible .entry add(.param .u64 sums, .param .u64 number) { ret; }\n"
                .formatted(version, capability);
    }

    StandInClient client(List<String> command, Api... apis) throws Exception {
        var client = new StandInClient(directory, clients.size(), command);
        clients.add(client);
        return card.assign(client, apis);
    }

    StandInClient wrapper(String tasks, Api... apis) throws Exception {
        var client = client(
                List.of(Card.ROOT
                        .resolve("wrapper-runtime/target/baton/bin/baton-wrapper")
                        .toString()),
                apis);
        client.input("job.xml", "<job_desc>" + tasks + "</job_desc>");
        return client;
    }

    /** The app that {@link #app(String, Api...)} starts. */
    public static void main(String[] args) {
        Baton.run(args, job -> {
            try {
                Class.forName(args[0]).getDeclaredMethod(args[1], Job.class).invoke(null, job);
            } catch (InvocationTargetException e) {
                if (e.getCause() instanceof Error error) {
                    throw error;
                }
                throw (Exception) e.getCause();
            }
        });
    }

    /** A linked app that is a static method of the test's class, and takes a {@link Job}. */
    StandInClient app(String method, Api... apis) throws Exception {
        return client(
                StandInClient.javaCommand(
                        directory, CardHarness.class, getClass().getName(), method),
                apis);
    }

    /** A linked app. Its first argument says what it does. */
    StandInClient app(Class<?> main, String what, Api... apis) throws Exception {
        return client(StandInClient.javaCommand(directory, main, what), apis);
    }

    /** The usual job as a kernel task with these further elements. It can name add.cl and add.ptx. */
    StandInClient adding(int steps, String elements, Api... apis) throws Exception {
        var client = wrapper("""
                <kernel_task>%s<steps>%d</steps><buffer name="sums" type="long" count="%d" output="sums"/>
                <launch kernel="add" global="%3$d" args="sums $STEP"/></kernel_task>""".formatted(elements, steps, ITEMS), apis);
        client.input("add.cl", ADD_CL);
        client.input("add.ptx", addPtx("8.0", 75));
        return client;
    }

    /** The usual job in the API's own language. */
    StandInClient adding(Api api) throws Exception {
        return adding(STEPS, source(api), api);
    }

    static String source(Api api) {
        return api == Api.CUDA ? "<source>add.ptx</source>" : "<source>add.cl</source>";
    }

    /** Starts the job too slowly to finish, and waits until it has saved some work. */
    static StandInClient working(StandInClient client) throws IOException {
        return client.environment("CARD_KERNEL_MICROS", "10000")
                .set("checkpoint_period", 0.2)
                .start()
                .awaitProgress(1e-6)
                .awaitCheckpoint()
                .awaitCheckpoint();
    }

    static void finish(StandInClient client) throws IOException {
        hasSums(
                client.environment("CARD_KERNEL_MICROS", "")
                        .environment("BATON_WATCHDOG_SECONDS", "")
                        .start(),
                STEPS);
    }

    static void hasSums(StandInClient client, long steps) throws IOException {
        long[] sums = new long[ITEMS];
        ElementType.LONG.decode(
                ByteBuffer.wrap(Files.readAllBytes(client.awaitSuccess().slot().resolve("sums"))), sums, 0);
        assertThat(sums)
                .isEqualTo(LongStream.rangeClosed(1, ITEMS)
                        .map(i -> i * steps * (steps - 1) / 2)
                        .toArray());
    }

    /** The job must ask for this delay, with a notice that matches. */
    static void isPostponed(StandInClient client, int seconds, String notice) {
        assertThat(client.awaitExit()).as(client.log()).isEqualTo(new Exit(Exit.Verdict.POSTPONED, 0));
        assertThat(client.read("boinc_temporary_exit")).matches(seconds + "\n" + notice + "\nnotice\n");
    }

    static void fails(StandInClient client, String... logged) {
        assertThat(client.awaitExit()).as(client.log()).isEqualTo(new Exit(Exit.Verdict.ERROR, 195));
        assertThat(client.log()).contains(logged);
    }
}
