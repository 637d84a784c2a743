package dev.baton.runtime.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.Exit;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The restart rule for process tasks. */
class GpuChangeIT extends WrapperHarness {
    private static final String CHECKPOINT = tag("checkpoint_filename", "restart");
    private static final String OUT = tag("stdout_filename", "out");

    /** Saves once on its first GPU, and goes on from any restart file. */
    private static final String PORTABLE = """
            if [ -e restart ]; then echo resumed; else echo began; put restart $MODEL; fi
            await ../../go
            """;

    private static final String FUSSY =
            "chmod -f u+w restart; [ ! -e restart ] || [ $(cat restart) = $MODEL ] || exit 1\n" + PORTABLE;

    /** Starts on the first GPU, and quits once the task has saved and the GPU is known. */
    private void begin(TwoGpus computer) throws IOException {
        on(computer, 0).start().awaitLog("Kestrel");
        awaitFile("restart");
        quit();
    }

    private StandInClient on(TwoGpus computer, int number) throws IOException {
        return client.moveTo(computer.gpu(number))
                .environment("MODEL", number == 0 ? computer.first() : computer.second());
    }

    private StandInClient finishOn(TwoGpus computer, int number) throws IOException {
        signal("../../go");
        return on(computer, number).start().awaitSuccess();
    }

    private static TwoGpus computer(String name) {
        return Map.of(
                        "different",
                        TwoGpus.DIFFERENT,
                        "swapped",
                        TwoGpus.SWAPPED,
                        "alike",
                        TwoGpus.ALIKE,
                        "updated",
                        TwoGpus.UPDATED)
                .get(name);
    }

    @ParameterizedTest
    @CsvSource({"different, 0, began resumed", "different, 1, began", "swapped, 0, began", "swapped, 1, began resumed"})
    void aTaskThatRefusesAnotherGpusFileStartsOver(String computer, int number, String output) throws IOException {
        job(task("echo once >>first"), task(FUSSY, CHECKPOINT, OUT));
        begin(TwoGpus.DIFFERENT);
        finishOn(computer(computer), number);
        assertThat(lines("out")).containsExactly(output.split(" "));
        assertThat(lines("first")).hasSize(1);
        assertThat(client.log().matches("(?s).*restart: [^\n]*Kestrel.* -> .*Osprey.*; starting over.* lost.*"))
                .as(client.log())
                .isEqualTo(output.equals("began"));
    }

    @Test
    void aTaskThatDeclaresNoCheckpointStartsOverToo() throws IOException {
        job(task(FUSSY, OUT));
        begin(TwoGpus.DIFFERENT);
        assertThat(finishOn(TwoGpus.SWAPPED, 0).read("out")).isEqualTo("began\n");
    }

    @ParameterizedTest
    @CsvSource({
        "'', different, 1, began resumed",
        "<device_bound/>, different, 1, began",
        "<device_bound/>, swapped, 0, began",
        "<device_bound/>, alike, 1, began resumed",
        "<device_bound/>, updated, 0, began resumed"
    })
    void aWillingTaskResumesUnlessItIsBoundToAnotherModel(String bound, String computer, int number, String output)
            throws IOException {
        job(task(PORTABLE, CHECKPOINT, OUT, bound));
        begin(TwoGpus.DIFFERENT);
        finishOn(computer(computer), number);
        assertThat(lines("out")).containsExactly(output.split(" "));
    }

    @Test
    void aTaskStartsOverOnlyOnceForAChange() throws IOException {
        job(task("echo $MODEL >>../../runs; [ $MODEL = Kestrel ] || exit 1\n" + PORTABLE, CHECKPOINT));
        begin(TwoGpus.DIFFERENT);
        on(TwoGpus.DIFFERENT, 1).start();
        fails(195, "starting over");
        assertThat(lines("../../runs")).containsExactly("Kestrel", "Osprey", "Osprey");
    }

    @Test
    void aFailureAfterProgressOnTheNewGpuIsTheTasksOwn() throws IOException {
        String goesOn = "[ -e restart ] && { put restart again; put done 0.5; await fail; exit 1; }\n";
        job(task(goesOn + PORTABLE, CHECKPOINT, tag("fraction_done_filename", "done")));
        begin(TwoGpus.DIFFERENT);
        on(TwoGpus.DIFFERENT, 1).start().awaitLog("resuming the task as it is, no saved work lost");
        signal("fail");
        fails(195, "exit status 1");
        assertThat(client.log()).doesNotContain("starting over");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStopOnTheNewGpuBeforeItSavesDoesNotHideTheChange(boolean declared) throws IOException {
        String slow = "[ -e restart ] && touch restart ../../trying && await ../../go\n";
        job(task(slow + FUSSY, declared ? CHECKPOINT : "", OUT));
        begin(TwoGpus.DIFFERENT);
        on(TwoGpus.SWAPPED, 0).start();
        awaitFile("../../trying");
        quit();
        assertThat(finishOn(TwoGpus.SWAPPED, 0).read("out")).isEqualTo("began\n");
        assertThat(client.log()).containsOnlyOnce("restart: ").doesNotContain("no saved work lost");
    }

    /** The client says that the job has run for an hour, so that much is at stake. */
    @ParameterizedTest
    @ValueSource(strings = {"touch restart", "mv restart restart.old", ": >restart", "echo junk >restart"})
    void aRefusedAttemptIsUndoneAndTheJobWaitsForItsGpu(String meddling) throws IOException {
        String meddler =
                "[ -e restart ] && [ $(cat restart) != $MODEL ] && { echo refused; " + meddling + "; exit 1; }\n";
        job(task(meddler + PORTABLE, CHECKPOINT, OUT));
        begin(TwoGpus.DIFFERENT);
        on(TwoGpus.DIFFERENT, 1).set("starting_elapsed_time", 3600).start();
        assertThat(client.awaitExit().verdict()).as(client.log()).isEqualTo(Exit.Verdict.POSTPONED);
        assertThat(client.read("boinc_temporary_exit")).startsWith("3\nWaiting for GPU 0 (Kestrel), to keep 60 min");
        assertThat(file("restart")).hasContent("Kestrel");
        assertThat(file("restart.old")).doesNotExist();
        assertThat(finishOn(TwoGpus.DIFFERENT, 0).read("out")).isEqualTo("began\nresumed\n");
    }

    @Test
    void aJobThatKnowsItsBindingWaitsWithoutTryingAndGivesUpAtItsDeadline() throws IOException {
        job(task("echo $MODEL >>../../runs\n" + FUSSY, CHECKPOINT, OUT));
        begin(TwoGpus.DIFFERENT);
        for (int wait = 0; wait < 2; wait++) {
            on(TwoGpus.DIFFERENT, 1).set("starting_elapsed_time", 3600).start();
            assertThat(client.awaitExit().verdict()).isEqualTo(Exit.Verdict.POSTPONED);
        }
        client.set("computation_deadline", System.currentTimeMillis() / 1000 + 3600);
        assertThat(finishOn(TwoGpus.DIFFERENT, 1).log()).contains("the deadline is too near");
        assertThat(lines("../../runs")).containsExactly("Kestrel", "Osprey", "Osprey");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "<device_bound/>"})
    void aJobThatAlternatesBetweenTwoGpusEnds(String bound) throws IOException {
        String oneStepATurn = """
                n=0; [ ! -e restart ] || { read model n <restart; [ $model = $MODEL ] || exit 1; }
                n=$((n + 1)); echo $MODEL $n; put restart "$MODEL $n"; [ $n = 2 ] && exit
                put done 0.$n; touch ../../stepped; await never
                """;
        job(task(oneStepATurn, CHECKPOINT, OUT, tag("fraction_done_filename", "done"), bound));
        for (int number : List.of(0, 1)) {
            on(TwoGpus.DIFFERENT, number).start().awaitLog(number == 0 ? "Kestrel" : "Osprey");
            awaitFile("../../stepped");
            Files.delete(file("../../stepped"));
            quit();
        }
        assertThat(finishOn(TwoGpus.DIFFERENT, 0).read("out")).isEqualTo("Kestrel 1\nKestrel 2\n");
        assertThat(client.log()).contains("10.0% of /bin/sh set aside", "taking up the 10.0%");
    }

    @Test
    void aDriverThatIsDownCostsNoWork() throws IOException {
        job(task("[ $OCL_ICD_VENDORS = none ] && exit 1\n" + PORTABLE, CHECKPOINT, OUT));
        for (int start = 0; start < 2; start++) {
            client.moveTo(new Place("nowhere", Place.gpu("ATI", 0).initData(), Map.of("OCL_ICD_VENDORS", "none")));
            assertThat(client.start().awaitExit().verdict()).as(client.log()).isEqualTo(Exit.Verdict.POSTPONED);
            if (start == 0) {
                begin(TwoGpus.DIFFERENT);
            }
        }
        assertThat(finishOn(TwoGpus.DIFFERENT, 0).read("out")).isEqualTo("began\nresumed\n");
    }

    private static final String COMPILING =
            "mkdir -p cache; [ -e cache/a.bin ] || echo compiled for $MODEL | tee cache/a.bin\n";
    private static final String DEVICE_FILES = tag("device_files", "other cache/*.bin");

    @ParameterizedTest
    @CsvSource({"alike, 1, 1", "updated, 0, 2", "swapped, 0, 2"})
    void deviceFilesGoWhenTheModelOrDriverDiffers(String computer, int number, int compilations) throws IOException {
        job(task(COMPILING + PORTABLE, CHECKPOINT, OUT, DEVICE_FILES));
        begin(TwoGpus.DIFFERENT);
        finishOn(computer(computer), number);
        assertThat(lines("out"))
                .endsWith("resumed")
                .filteredOn(line -> line.startsWith("compiled"))
                .hasSize(compilations);
    }

    @Test
    void deviceFilesGoThoughTheChangeCameDuringAnotherTask() throws IOException {
        job(task(COMPILING, DEVICE_FILES), task(PORTABLE, CHECKPOINT), task(COMPILING, DEVICE_FILES));
        begin(TwoGpus.DIFFERENT);
        assertThat(finishOn(TwoGpus.DIFFERENT, 1).read("cache/a.bin")).isEqualTo("compiled for Osprey\n");
    }

    @Test
    void startingOverDoesNotBringBackAnotherModelsDeviceFiles() throws IOException {
        job(task(COMPILING), task(COMPILING + FUSSY, CHECKPOINT, DEVICE_FILES));
        begin(TwoGpus.DIFFERENT);
        assertThat(finishOn(TwoGpus.DIFFERENT, 1).read("cache/a.bin")).isEqualTo("compiled for Osprey\n");
    }

    @Test
    void macrosNameTheGpuAndTheWrapperNeverLoadsItsDriver() throws IOException {
        String script = script("echo $*; cat /proc/$PPID/maps >maps");
        job(program(
                "/bin/sh", script + " $GPU_DEVICE_NUM $GPU_VENDOR $OPENCL_PLATFORM_INDEX $OPENCL_DEVICE_INDEX", OUT));
        assertThat(finishOn(TwoGpus.DIFFERENT, 1).read("out")).isEqualTo("1 ATI 0 1\n");
        assertThat(client.read("maps")).contains("libjvm").doesNotContain("OpenCL", "pocl");
        assertThat(client.log()).containsOnlyOnce("device: ").contains("Osprey");
    }

    @Test
    void aHungDriverDoesNotDelayAnOrdinaryJobOrOutliveIt() throws IOException {
        job(task("await go")).environment("TEST_GPU_HANG", "job.xml").environment("BATON_WATCHDOG_SECONDS", "4000");
        on(TwoGpus.DIFFERENT, 0)
                .start()
                .await(
                        "the probe runs",
                        () -> client.processes().stream()
                                .anyMatch(process ->
                                        process.info().commandLine().orElse("").contains("ProbeMain")));
        signal("go").awaitSuccess();
        assertThat(client.processes()).isEmpty();
        assertThat(client.log()).contains("not identified: the job ended first");
    }

    @Test
    void aProbeThatTimesOutIsNoChangeOfDevice() throws IOException {
        job(task(PORTABLE, CHECKPOINT, OUT, "<device_bound/>"));
        begin(TwoGpus.DIFFERENT);
        client.environment("TEST_GPU_HANG", "job.xml").environment("BATON_WATCHDOG_SECONDS", "4");
        assertThat(finishOn(TwoGpus.DIFFERENT, 0).read("out")).isEqualTo("began\nresumed\n");
        assertThat(client.log()).contains("its driver did not answer in 1 s");
    }

    @Test
    void aTaskThatFailsAsItsGpuVanishesIsPostponed() throws IOException {
        job(task("await gone; exit 1")).environment("TEST_GPU_GONE", "gone");
        on(TwoGpus.DIFFERENT, 0).start().awaitLog("Kestrel");
        assertThat(signal("gone").awaitExit().verdict()).isEqualTo(Exit.Verdict.POSTPONED);
        assertThat(client.read("boinc_temporary_exit")).contains("no longer answers");
    }
}
