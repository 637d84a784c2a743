package dev.baton.runtime.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Job;
import dev.baton.Message;
import dev.baton.Phase;
import dev.baton.testkit.Exit;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Loops of several phases, ranges, set-up, and the state that goes with them. */
class PhasesIT extends AppHarness {
    private enum Stage {
        EARLY,
        LATE
    }

    private record Inner(boolean flag, char letter, float[] list) {}

    private record Tally(Stage stage, BigInteger sum, long draws, String text, Inner inner) {
        Tally plus(Stage now, BigInteger amount, long draw) {
            return new Tally(now, sum.add(amount), 31 * draws + draw, text, inner);
        }
    }

    private static final int PACED = 2000;
    private static final int CONVERGES_AT = 1500;

    static void phases(Job job) {
        var tally = job.state()
                .record("tally", new Tally(Stage.EARLY, BigInteger.ZERO, 0, "", new Inner(false, ' ', new float[0])));
        var random = job.state().random("random", 7);
        job.loop(
                Phase.steps(0, step -> job.fail(9, Message.of("an empty phase ran"))),
                Phase.steps(
                                1,
                                step -> tally.set(new Tally(
                                        Stage.EARLY, BigInteger.ZERO, 0, "é\uD800", new Inner(true, 'x', new float[] {
                                            1.5f
                                        }))))
                        .weight(0),
                Phase.until(PACED, step -> {
                    tally.set(tally.get().plus(Stage.EARLY, BigInteger.ONE, random.nextLong()));
                    paceUntil("second");
                    return step + 1 == CONVERGES_AT;
                }),
                Phase.range(0, -1, (from, count) -> {
                            assertThat(count % (1L << 40)).isZero();
                            assertThat(count)
                                    .isLessThanOrEqualTo(Files.exists(Path.of("released")) ? 1L << 56 : 1L << 50);
                            assertThat(Long.toUnsignedString(from))
                                    .isEqualTo(tally.get()
                                            .sum()
                                            .subtract(BigInteger.valueOf(CONVERGES_AT))
                                            .toString());
                            tally.set(new Tally(
                                    Stage.LATE,
                                    tally.get().sum().add(BigInteger.valueOf(count)),
                                    tally.get().draws(),
                                    tally.get().text(),
                                    tally.get().inner()));
                            pace();
                        })
                        .multipleOf(1L << 40)
                        .atMost(Files.exists(Path.of("released")) ? 1L << 56 : 1L << 50)
                        .weight(2));
        Tally end = tally.get();
        assertThat(end.text()).isEqualTo("é\uD800");
        job.output("tally")
                .write(end.stage() + " " + end.sum() + " " + end.draws() + " "
                        + end.inner().flag() + end.inner().letter()
                        + end.inner().list()[0]);
    }

    private static void paceUntil(String file) {
        if (!Files.exists(Path.of(file))) {
            LockSupport.parkNanos(20_000_000);
        }
    }

    @Test
    void aJobGoesOnInThePhaseWhereItStopped() throws IOException {
        var client = working(run("phases"));
        client.quit();
        assertThat(client.report().fraction()).isBetween(0.25, 0.44);
        Files.createFile(client.slot().resolve("second"));
        client.start().awaitProgress(0.500001).quit();
        release(client).start().awaitSuccess();

        SplittableRandom random = new SplittableRandom(7);
        long draws = 0;
        for (int i = 0; i < CONVERGES_AT; i++) {
            draws = 31 * draws + random.nextLong();
        }
        assertThat(client.read("tally"))
                .isEqualTo("LATE " + BigInteger.TWO.pow(64).add(BigInteger.valueOf(CONVERGES_AT)) + " " + draws
                        + " truex1.5");
        assertThat(client.log())
                .containsPattern("(?s)resuming at [234]\\d\\.\\d%.*resuming at 5\\d\\.\\d%")
                .doesNotContain("starting over");
    }

    /** As under a Gerbicz check, the state passes only between blocks. One block goes wrong once, and no save is due after it. */
    static void blocks(Job job) {
        var done = job.state().longValue("done", 0);
        var sum = job.state().longValue("sum", 0);
        job.state().check(() -> {
            assertThat(done.get() % 100).isZero();
            return sum.get() == done.get() * (done.get() - 1) / 2;
        });
        job.loop(Phase.steps(STEPS + 50, step -> {
                    boolean glitch = step == STEPS / 2 && Files.deleteIfExists(Path.of("glitch"));
                    sum.add(glitch ? 1 : step);
                    done.add(1);

                    pace();
                })
                .saveEvery(100));
        job.output("sum").write(String.valueOf(sum.get()));
    }

    @Test
    void checksAndSavesComeOnlyAtEveryLthStep() throws IOException {
        var client = working(run("blocks"));
        client.quit();
        Files.createFile(client.slot().resolve("glitch"));
        release(client).start().awaitSuccess();
        assertThat(client.log())
                .containsPattern("restart: .*resuming at step [1-9]\\d*00,")
                .containsOnlyOnce("the state failed its check");
        assertThat(client.read("sum")).isEqualTo(String.valueOf((STEPS + 50L) * (STEPS + 49) / 2));
    }

    static void farApart(Job job) {
        job.state().longValue("unused", 0);
        job.loop(Phase.steps(STEPS, step -> pace()).saveEvery(STEPS));
    }

    @Test
    void aQuitDoesNotWaitForASaveThatIsFarOff() throws IOException {
        var client = working(run("farApart"));
        client.quit();
        assertThat(checkpoints(client)).isEmpty();
        assertThat(client.log()).doesNotContain("cut off", "did not");
        assertThat(client.report().fraction()).isLessThan(0.05);
    }

    static void slowSetUp(Job job) {
        job.state().longValue("sum", 0);
        job.log("setting up");
        job.setUp(STEPS, step -> {
            Files.writeString(Path.of("table"), "" + step);
            pace();
        });
        job.fail(9, Message.of("the set-up went on after the quit"));
    }

    @Test
    void aSetUpCanBeSuspendedAndQuit() throws IOException {
        var client = run("slowSetUp").start().awaitLog("setting up").suspend();
        client.await("the set-up stands still", () -> {
            String before = client.read("table");
            LockSupport.parkNanos(200_000_000);
            return !before.isEmpty() && before.equals(client.read("table"));
        });
        assertThat(client.quit().verdict()).isEqualTo(Exit.Verdict.RESTART);
        assertThat(checkpoints(client)).isEmpty();
    }

    private record Holder(List<String> names) {}

    static void misuse(Job job) throws InterruptedException {
        assertThatThrownBy(() -> job.state().record("h", new Holder(List.of())))
                .hasMessageContaining("h.names, which is a List");
        assertThatThrownBy(() -> job.state().record("i", new Inner(true, 'x', null)))
                .hasMessageContaining("i.list, which is null");
        assertThatThrownBy(job::loop).hasMessageContaining("needs a phase");
        var rows = job.state().appended("rows");
        job.loop(2, step -> {
            // Neither a worker's interrupt nor the loop's own may close a file of Baton's.
            CompletableFuture.runAsync(() -> {
                        Thread.currentThread().interrupt();
                        rows.append(new byte[100_000]);
                        job.output("whole").write("written");
                        assertThat(Thread.interrupted()).isTrue();
                    })
                    .join();
            Thread.currentThread().interrupt();
        });
        assertThatThrownBy(() -> job.setUp(1, step -> {})).hasMessageContaining("before the loop");
    }

    @Test
    void badUseIsNamedAndInterruptsDoNoHarm() throws IOException {
        var client = run("misuse").start().awaitSuccess();
        assertThat(client.slot().resolve("rows")).hasSize(200_000);
        assertThat(client.read("whole")).isEqualTo("written");
    }
}
