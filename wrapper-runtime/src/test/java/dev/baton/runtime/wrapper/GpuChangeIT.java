package dev.baton.runtime.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.Exit;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
        assertThat(client.log().matches("(?s).*restart: [^\n]*Kestrel.* -> .*Osprey.*: starting over.* lost.*"))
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
    void aFailureAfterACheckpointOnTheNewGpuIsTheTasksOwn() throws IOException {
        job(task("[ -e restart ] && put restart again && exit 1\n" + PORTABLE, CHECKPOINT));
        begin(TwoGpus.DIFFERENT);
        on(TwoGpus.DIFFERENT, 1).start();
        fails(195, "exit status 1");
        assertThat(client.log()).doesNotContain("starting over");
    }

    @Test
    void aStopOnTheNewGpuBeforeItSavesDoesNotHideTheChange() throws IOException {
        job(task("[ -e restart ] && await ../../go\n" + FUSSY, CHECKPOINT, OUT));
        begin(TwoGpus.DIFFERENT);
        on(TwoGpus.SWAPPED, 0).start().awaitLog("resuming the task as it is");
        quit();
        assertThat(finishOn(TwoGpus.SWAPPED, 0).read("out")).isEqualTo("began\n");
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
