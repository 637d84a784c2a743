package dev.baton.runtime.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.Report;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** CPU time, progress and checkpoints, as the client hears of them. */
class AccountingIT extends WrapperHarness {
    private static final String PROGRESS = tag("fraction_done_filename", "progress");

    /** Spends nearly all of its time in the kernel, until its children have had 0.3 s. */
    private static final String BURN = """
            while dd if=/dev/zero of=/dev/null bs=1M count=500 2>/dev/null; do
                set -- $(cat /proc/$$/stat)
                [ $((${16} + ${17})) -lt 30 ] || break
            done
            """;

    private List<Double> fractions() {
        return client.reports().stream().map(Report::fraction).toList();
    }

    @Test
    void cpuTimeHasSystemTimeAndExitedDescendantsWhileTheTaskRuns() throws IOException {
        String burn = script(BURN);
        job(task("sh " + burn), task("(setsid sh %s &); sh %<s; await go".formatted(burn)))
                .start();
        client.await("all three count", () -> client.report().cpu() >= 0.9);
        signal("go").awaitSuccess();
        assertThat(client.reports().stream().map(Report::cpu)).isSorted();
    }

    @Test
    void cpuTimeCarriesOverARestart() throws IOException {
        job(task(BURN), task("touch ready; await go")).start();
        awaitFile("ready");
        quit();
        signal("go").start().awaitSuccess();
        assertThat(client.reports()).allMatch(report -> report.cpu() >= 0.3 && report.checkpointCpu() >= 0.3);
    }

    @Test
    void progressOnlyRisesWhateverTheFileHolds() throws IOException {
        String odd = "for text in '' nan -1 0. inf junk 0.1; do printf %s \"$text\" >progress; sleep 0.3; done";
        job(
                        task("true"),
                        task(
                                "echo 0,5 >progress; await next; " + odd + "; echo 7.5E-1 >progress; await go",
                                PROGRESS,
                                tag("weight", 3)))
                .start()
                .awaitProgress(0.625);
        signal("next").awaitProgress(0.8125);
        signal("go").awaitSuccess();
        assertThat(fractions())
                .isSorted()
                .isSubsetOf(0.0, 0.25, 0.625, 0.8125, 1.0)
                .endsWith(1.0);
    }

    @Test
    void tasksCountAlikeIfAllWeightsAreZero() throws IOException {
        job(task("true", tag("weight", 0)), task("await go", tag("weight", 0)))
                .start()
                .awaitProgress(0.5);
        signal("go").awaitSuccess();
        assertThat(fractions()).isSubsetOf(0.0, 0.5, 1.0);
    }

    @Test
    void aTaskDoesNotInheritTheProgressOfTheOneBefore() throws IOException {
        job(task("echo 1 >progress", PROGRESS), task("await next; echo 0.5 >progress; await go", PROGRESS))
                .start()
                .awaitProgress(0.5);
        assertThat(signal("next").awaitProgress(0.75).report().fraction()).isEqualTo(0.75);
    }

    @Test
    void progressDoesNotFallAfterKillsOrAQuit() throws IOException {
        job(task("true"), task("[ -e once ] || echo 0.5 >progress; touch once; await go", PROGRESS))
                .start()
                .awaitProgress(0.75);
        client.kill();
        for (int start = 0; start < 3; start++) {
            client.start().awaitProgress(0.1);
            awaitStarts(start + 3);
            if (start == 0) {
                client.kill();
            } else {
                quit();
            }
            // A client ignores 0, which stands for "not known yet".
            assertThat(fractions()).as("start " + start).isSubsetOf(0.0, 0.75).endsWith(0.75);
        }
    }

    @Test
    void aTaskThatReportsLessAfterARestartIsBelieved() throws IOException {
        job(task("[ -e once ] && echo 0.1 >progress || echo 0.9 >progress; await go", PROGRESS))
                .start()
                .awaitProgress(0.9);
        quit();
        signal("once").start().await("progress falls", () -> client.report().fraction() == 0.1);
        signal("go").awaitSuccess();
        assertThat(fractions()).endsWith(0.1, 1.0);
    }

    @Test
    void aProgressFileThatCannotBeReadDoesNotStopTheTask() throws IOException {
        job(task("ln -s progress progress; await next; rm progress; echo 0.5 >progress; await go", PROGRESS))
                .start()
                .awaitLog("progress cannot be read");
        signal("next").awaitProgress(0.5);
        assertThat(signal("go").awaitSuccess().log()).containsOnlyOnce("progress cannot be read");
    }

    @Test
    void everyCheckpointIsNoticedThoughItsSizeAndSecondStayTheSame() throws IOException {
        String saving =
                "for n in 1 2 3; do await go$n; echo $n >new; touch -d @1000000000.$n new; cp -p new state; done; await go";
        job(task(saving, tag("checkpoint_filename", "state")))
                .start()
                .await("a report", () -> !client.reports().isEmpty());
        for (int n = 1; n <= 3; n++) {
            double before = client.report().checkpointCpu();
            signal("go" + n).await("checkpoint " + n, () -> client.report().checkpointCpu() > before);
        }
        assertThat(signal("go").awaitSuccess().read("state")).isEqualTo("3\n");
    }

    @Test
    void tricklesGraphicsStatusAndSporadicFilesAreKeptUp() throws IOException {
        job("<enable_graphics_support/>", task("echo 0.25 >progress; echo 2 >ac; await go", PROGRESS))
                .start("--trickle", "1", "--sporadic");
        client.await(
                "a trickle",
                () -> client.messages().stream().anyMatch(text -> text.contains("<variety>cpu_time</variety>")));
        client.await("the wish", () -> client.report().message().contains("<sporadic_ac>2<"));
        client.await("the status", () -> client.read("graphics_status.xml").contains("<fraction_done>0.25"));

        assertThat(lines("ca")).containsExactly("1");
    }
}
