package dev.baton.runtime.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.runtime.NativeTools;
import dev.baton.testkit.Exit;
import dev.baton.testkit.StandInClient;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After a stop of any kind, no finished task runs again and no input is unzipped over newer state. */
class RestartsIT extends WrapperHarness {
    private void killInSecondTask() throws IOException {
        client.input("in.zip", zip("state", "unzipped\n"));
        job(unzip("in.zip"), task("echo first >>state"), task("touch ready; await go; echo second >>state"))
                .start();
        awaitFile("ready");
        awaitStarts(2).kill();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "other",
                "baton_state/job-a",
                "baton_state/job-b",
                "wrapper_checkpoint.txt",
                "baton_state/job-a baton_state/job-b"
            })
    void aDamagedRecordFallsBackToAnIntactOne(String damaged) throws IOException {
        killInSecondTask();
        for (String name : damaged.split(" ")) {
            write(name, client.read(name).replace('1', '0'));
        }
        signal("go").start().awaitSuccess();
        assertThat(lines("state")).containsExactly("unzipped", "first", "second");
    }

    @Test
    void aKillInTheFirstTaskDoesNotUnzipAgain() throws IOException {
        client.input("in.zip", zip("state", "unzipped\n"));
        job(unzip("in.zip"), task("echo run >>state; touch ready; await go")).start();
        awaitFile("ready");
        awaitStarts(1).kill();
        signal("go").start().awaitSuccess();
        assertThat(lines("state")).containsExactly("unzipped", "run", "run");
    }

    @Test
    void killsAtAnyMomentNeverSendTheJobBack() throws IOException {
        List<String> elements = new ArrayList<>(List.of(unzip("in.zip")));
        for (int i = 1; i <= 60; i++) {
            elements.add(task("echo " + i + " >>order"));
        }
        client.input("in.zip", zip("order", "0\n"));
        job(elements.toArray(String[]::new));
        Random random = new Random(7);
        for (int kill = 0; kill < 8; kill++) {
            int goal = Math.min(60, lines("order").size() + random.nextInt(6));
            client.start()
                    .await("it gets further", () -> lines("order").size() >= goal)
                    .kill();
        }
        client.start().awaitSuccess();
        List<Integer> order = lines("order").stream().map(Integer::valueOf).toList();
        assertThat(order).isSorted().hasSizeLessThanOrEqualTo(61 + 8);
        assertThat(order.stream().distinct()).hasSize(61);
    }

    @Test
    void aFinishedJobSucceedsAgainWithoutRunningAnything() throws IOException {
        job(task("echo run >>runs")).start().awaitSuccess().start().awaitSuccess();
        assertThat(lines("runs")).hasSize(1);
    }

    @Test
    void aFinishedTaskRunsAgainOnlyIfItsOwnDefinitionChanges() throws IOException {
        String first = task("echo first >>runs");
        job(first, task("touch ready; await never")).start();
        awaitFile("ready");
        quit();
        job(first, task("echo second >>runs")).start().awaitSuccess();
        job(task("echo other >>runs")).start().awaitSuccess();
        assertThat(lines("runs")).containsExactly("first", "second", "other");
    }

    @Test
    void takesOverFromTheStockWrapper() throws IOException {
        client.input("in.zip", zip("state", "unzipped\n"));
        write("state", "first\n");
        write("wrapper_checkpoint.txt", "1 120.500000 130.000000\n");
        job(unzip("in.zip"), task("echo again >>state"), task("echo second >>state"))
                .start()
                .awaitSuccess();
        assertThat(lines("state")).containsExactly("first", "second");
        assertThat(client.report().cpu()).isGreaterThanOrEqualTo(120.5);
    }

    @Test
    void outputIsAppendedToInAnOrdinaryRestart() throws IOException {
        Path out = client.output("out");
        job(task("echo run; touch ready; await go", tag("stdout_filename", "out")))
                .start();
        awaitFile("ready");
        quit();
        signal("go").start().awaitSuccess();
        assertThat(out).hasContent("run\nrun");
    }

    /** Refuses a restart file that is not whole. Its first run saves, and waits. */
    private static final String COUNTER = """
            if [ -e restart ]; then grep -q whole restart || { echo refused; exit 1; }; echo resumed
            else echo began; put restart whole; fi
            touch ../../ready; await ../../go
            """;

    private static final String SAVING = tag("checkpoint_filename", "restart") + tag("stdout_filename", "out");

    @Test
    void aBadRestartFileGoesBackToTheLastGoodOne() throws IOException {
        job(task(COUNTER, SAVING)).start();
        client.await(
                "a checkpoint is kept", () -> client.read("baton_state/job-b").contains("earlier.snapshot"));
        client.kill();
        write("restart", "who");
        signal("../../go").start().awaitSuccess();
        assertThat(lines("out")).containsExactly("began", "resumed");
        assertThat(client.log()).containsOnlyOnce("restart: ").contains("going back");
    }

    @Test
    void aBadRestartFileWithNoneBeforeItStartsOver() throws IOException {
        String torn = "[ -e ../../ready ] || { echo who >restart; touch ../../ready; await never; }\n";
        job(task("echo once >>../../first"), task(torn + COUNTER, SAVING)).start();
        awaitFile("../../ready");
        quit();
        signal("../../go").start().awaitSuccess();
        assertThat(lines("out")).containsExactly("began");
        assertThat(lines("../../first")).hasSize(1);
    }

    @Test
    void aBrokenTaskStartsOverOnceAndThenFails() throws IOException {
        job(task("echo run >>../../runs; [ -e ../../go ] && exit 3; touch ../../ready; await never"))
                .start();
        awaitFile("../../ready");
        quit();
        signal("../../go").start();
        fails(195, "starting over", "exit status 3");
        client.start();
        fails(195, "exit status 3");
        assertThat(lines("../../runs")).hasSize(4);
    }

    @Test
    void aTaskThatIsKilledFromOutsideIsPostponedAndResumes() throws IOException {
        job(task("[ -e restart ] || { put restart whole; kill -KILL $$; }\n" + COUNTER, SAVING));
        assertThat(client.start().awaitExit().verdict()).isEqualTo(Exit.Verdict.POSTPONED);
        signal("../../go").start().awaitSuccess();
        assertThat(lines("out")).containsExactly("resumed");
    }

    @Test
    void aRestartedTasksLowerProgressIsBelievedAndNoCheckpointIsMadeUp() throws IOException {
        job(task("[ -e second ] && put done 0.1 || put done 0.9; await never", tag("fraction_done_filename", "done")));
        client.start().awaitProgress(0.9);
        quit();
        signal("second")
                .start()
                .await(
                        "it falls",
                        () -> !client.reports().isEmpty() && client.report().fraction() == 0.1);
        assertThat(client.reports()).allMatch(report -> report.checkpointCpu() == 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"wu_name", "result_name"})
    void aSlotThatHoldsAnotherJobsFilesIsRefused(String name) throws IOException {
        job(task("echo run >>runs")).set(name, "first").start().awaitSuccess();
        client.set(name, "second").start();
        fails(206, "the slot was not emptied");
        assertThat(lines("runs")).hasSize(1);
    }

    /** This checks the order of the system calls that decide what survives one. */
    @Test
    void outputsAreSyncedBeforeTheTaskIsRecordedAsFinished() throws IOException {
        NativeTools.need(NativeTools.installed("strace"), "strace");
        Path trace = directory.resolve("trace");
        client = new StandInClient(
                directory,
                0,
                List.of(
                        "strace",
                        "-fy",
                        "-o",
                        trace.toString(),
                        "-e",
                        "trace=write,fsync,fdatasync,syncfs",
                        WRAPPER.toString()));
        client.output("out");
        job(task("echo result", tag("stdout_filename", "out"))).start().awaitSuccess();
        String calls = Files.readString(trace);
        int written = calls.lastIndexOf("\"result\\n\"");
        String between = calls.substring(written, calls.indexOf("/job-a>", written));
        assertThat(between).containsPattern("syncfs\\(\\d+<.*/slots/0>");
    }

    @Test
    void aQuitWhileACheckpointIsBeingCopiedStillSavesTheRecord() throws IOException {
        job(task(
                "truncate -s 400M restart; put progress 0.5; await never",
                tag("checkpoint_filename", "restart"),
                tag("fraction_done_filename", "progress")));
        client.start()
                .await(
                        "the copy begins",
                        () -> Stream.of(file("baton_state").toFile())
                                .filter(File::exists)
                                .flatMap(state -> Stream.of(state.list()))
                                .anyMatch(name -> name.startsWith("kept-")));
        write("progress", "0.75\n");
        quit();
        assertThat(client.read("baton_state/job-a")).contains("fraction=0.75");
    }
}
