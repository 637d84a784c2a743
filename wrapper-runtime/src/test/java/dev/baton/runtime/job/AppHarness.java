package dev.baton.runtime.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.Job;
import dev.baton.engine.checkpoint.CheckpointStore;
import dev.baton.testkit.Exit;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs a static method of the test class, which takes a {@link Job}, as an app in a process of its own. */
abstract class AppHarness {
    /** More paced steps than any test waits for. */
    static final int STEPS = 100_000;

    static final long SUM_OF_STEPS = (long) STEPS * (STEPS - 1) / 2;
    static final double NEVER = 1e6;

    private static final String FAILED_ASSERTION = "failed-assertion";

    private static volatile boolean released;
    private final List<StandInClient> clients = new ArrayList<>();

    @TempDir
    Path directory;

    public static void main(String[] args) throws Throwable {
        Method app = Class.forName(args[1]).getDeclaredMethod(args[2], Job.class);
        Baton.App body = job -> {
            try {
                app.invoke(null, job);
            } catch (InvocationTargetException e) {
                if (e.getCause() instanceof AssertionError failed) {
                    // The job's outcome may be decided already, and then says nothing of this.
                    Files.writeString(Path.of(FAILED_ASSERTION), failed.toString());
                }
                if (e.getCause() instanceof Error error) {
                    throw error;
                }
                throw (Exception) e.getCause();
            }
        };
        if (args[0].equals("run")) {
            Baton.run(args, body);
        } else {
            try (Job job = Baton.open(args)) {
                body.run(job);
            }
        }
    }

    /** A client for the method under {@link Baton#run}. It saves only when it has to, unless the period is set. */
    StandInClient run(String app) throws IOException {
        return client("run", app, 0);
    }

    /** The same under {@link Baton#open}. */
    StandInClient open(String app) throws IOException {
        return client("open", app, 0);
    }

    StandInClient client(String way, String app, int slot) throws IOException {
        var client = new StandInClient(
                directory,
                slot,
                StandInClient.javaCommand(
                        directory, AppHarness.class, way, getClass().getName(), app));
        clients.add(client);
        return client.set("checkpoint_period", NEVER).moveTo(Place.pocl("basic"));
    }

    @AfterEach
    void endJobs() {
        clients.forEach(StandInClient::close);
        clients.forEach(client -> assertThat(client.read(FAILED_ASSERTION))
                .as("an assertion in the app")
                .isEmpty());
    }

    /** In an app: makes a step slow until the test has called {@link #release}. */
    static void pace() {
        if (!released) {
            released = Files.exists(Path.of("released"));
            LockSupport.parkNanos(2_000_000);
        }
    }

    /** In an app: waits until the test has called {@link #release}. */
    static void hold() {
        until(() -> Files.exists(Path.of("released")));
    }

    static StandInClient release(StandInClient client) throws IOException {
        Files.writeString(client.slot().resolve("released"), "");
        return client;
    }

    static void until(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            LockSupport.parkNanos(2_000_000);
        }
    }

    /** In an app: adds up the step numbers into {@code sum}, slowly until it is released. */
    static void sum(Job job) {
        var sum = job.state().longValue("sum", 0);
        job.loop(STEPS, step -> {
            sum.add(step);
            pace();
        });
        job.output("sum").write(String.valueOf(sum.get()));
    }

    /** Lets {@link #sum} run to its end, and checks the result. */
    static void finishSum(StandInClient client) throws IOException {
        assertThat(release(client).start().awaitSuccess().read("sum")).isEqualTo(String.valueOf(SUM_OF_STEPS));
    }

    static StandInClient working(StandInClient client) throws IOException {
        return client.start().awaitProgress(1e-6);
    }

    /** Waits for the end, and checks what the client makes of it and what the log says. */
    static Exit ends(StandInClient client, Exit.Verdict verdict, String logged) {
        Exit exit = client.awaitExit();
        assertThat(exit.verdict()).as(client.log()).isEqualTo(verdict);
        assertThat(client.log()).contains(logged);
        return exit;
    }

    static List<Path> checkpoints(StandInClient client) {
        try {
            return new CheckpointStore(client.slot().resolve("baton_state/app")).files();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
