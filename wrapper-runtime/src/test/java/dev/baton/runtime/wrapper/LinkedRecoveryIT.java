package dev.baton.runtime.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.Message;
import dev.baton.engine.checkpoint.CheckpointStore;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Header;
import dev.baton.testkit.Exit;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The recovery ladder for device-bound state that Baton saves itself. */
class LinkedRecoveryIT {
    private static final int STEPS = 100;

    @TempDir
    Path directory;

    private StandInClient client;

    /** Writes its GPU's name in every step, and stops itself after as many steps as a turn has. */
    static final class App {
        public static void main(String[] args) {
            Baton.run(args, job -> {
                String model = job.device().info().fingerprint().model();
                var rows = job.state().deviceBound().appended("rows");
                var done = job.state().longValue("done", 0);
                job.state().restore();
                for (long turn = Long.parseLong(System.getenv("TURN")); done.get() < STEPS; turn--) {
                    if (turn == 0) {
                        job.checkpoint();
                        job.postpone(Duration.ofSeconds(1), Message.of("the turn is over"));
                    } else if (done.get() == 0) {
                        job.output("first").write(model);
                    }
                    rows.append(model + "\n");
                    done.add(1);
                    job.progress((double) done.get() / STEPS);
                }
            });
        }
    }

    @BeforeEach
    void makeClient() throws IOException {
        client = StandInClient.forApp(directory, App.class);
    }

    @AfterEach
    void endJob() {
        client.close();
    }

    @Test
    void aJobThatAlternatesBetweenTwoGpusEndsWithOneGpusWork() throws IOException {
        turn(0, 40);
        assertThat(turn(1, 30)).contains("starting over, 40.0% of the work set aside");
        assertThat(turn(0, 40)).contains("taking up the work that was set aside at 40.0%");
        turn(1, 30);
        finishesAs(0, "Kestrel");
    }

    @Test
    void workThatHasBeenLeftBehindIsDropped() throws IOException {
        turn(0, 10);
        turn(1, 50);
        assertThat(client.slot().resolve("baton_state/app")).isDirectoryNotContaining("glob:**/aside-*");
        finishesAs(1, "Osprey");
    }

    @Test
    void theDiskBoundComesBeforeKeepingWork() throws IOException {
        turn(0, 40);
        client.set("rsc_disk_bound", Disk.sizeBelow(client.slot()) + 2000);
        assertThat(turn(1, 1)).contains("starting over, 40.0% of the work lost");
    }

    @Test
    void anHoursWorkWaitsForItsGpu() throws IOException {
        turn(1, 40);
        tookAnHour();
        assertThat(turn(0, 40)).contains("Waiting for GPU 1 (Osprey)").doesNotContain("starting over");
        assertThat(finishesAs(1, "Osprey")).contains("resuming at 40.0%, no saved work lost");
    }

    @Test
    void itDoesNotWaitPastItsDeadline() throws IOException {
        turn(1, 40);
        tookAnHour();
        client.set("computation_deadline", Instant.now().getEpochSecond() + 600);
        assertThat(finishesAs(0, "Kestrel")).contains("the deadline is too near to wait; starting over");
    }

    /** Runs one start, and returns what it logged. */
    private String turn(int gpu, int steps) throws IOException {
        int logged = client.log().length();
        Exit exit = client.moveTo(TwoGpus.DIFFERENT.gpu(gpu))
                .environment("TURN", String.valueOf(steps))
                .start()
                .awaitExit();
        assertThat(exit.verdict())
                .as(client.log())
                .isEqualTo(steps < STEPS ? Exit.Verdict.POSTPONED : Exit.Verdict.SUCCESS);
        return client.log().substring(logged);
    }

    private String finishesAs(int gpu, String model) throws IOException {
        String log = turn(gpu, STEPS);
        assertThat(client.read("first")).isEqualTo(model);
        assertThat(client.read("rows")).isEqualTo((model + "\n").repeat(STEPS));
        return log;
    }

    private void tookAnHour() throws IOException {
        Path file = new CheckpointStore(client.slot().resolve("baton_state/app"))
                .files()
                .get(0);
        byte[] bytes = Files.readAllBytes(file);
        try (FileChannel channel = FileChannel.open(file)) {
            Header header = Header.read(channel, "checkpoint").put("running-millis", 3_600_000);
            byte[] data = Arrays.copyOfRange(bytes, (int) channel.position(), bytes.length);
            Files.write(Files.write(file, header.encode("checkpoint")), data, StandardOpenOption.APPEND);
        }
    }
}
