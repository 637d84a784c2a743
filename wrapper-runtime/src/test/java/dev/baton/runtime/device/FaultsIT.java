package dev.baton.runtime.device;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Api;
import dev.baton.testkit.Exit;
import dev.baton.testkit.StandInClient;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Each way in which a GPU misbehaves, injected below the bindings of both APIs. */
class FaultsIT extends CardHarness {
    @ParameterizedTest
    @EnumSource
    void aDriverThatSpinsIsNeverGivenTheChanceAndQuitReleasesIt(Api api) throws Exception {
        var client = working(adding(api));
        assertThat(client.suspend().resume().awaitCheckpoint().quit()).isEqualTo(new Exit(Exit.Verdict.RESTART, 0));
        assertThat(client.log()).containsPattern("(?s)card: released after \\d+ launches; spun for 0 us.*stopped");
        finish(client);
        assertThat(client.log()).containsPattern("app_config.xml: <cpu_usage>\\d\\.\\d\\d</cpu_usage>\n$");
    }

    @ParameterizedTest
    @CsvSource({"OPENCL, hang", "CUDA, hang", "CUDA, freeze"})
    void aHangPostponesAndKeepsTheCheckpoint(Api api, String fault) throws Exception {
        // The first start compiles, after which the watchdog would allow more time.
        var client = adding(api);
        working(client).quit();
        working(client.environment("BATON_WATCHDOG_SECONDS", "4"));
        card.inject(fault);
        isPostponed(client, 60, "The GPU has not answered for \\d+ s");
        card.heal(fault);
        finish(client);
        assertThat(client.log()).containsPattern("(?s)postponed.*resuming at step [1-9]");
    }

    @ParameterizedTest
    @EnumSource
    void aDriverThatHangsAtStartUpPostpones(Api api) throws Exception {
        card.inject("freeze");
        isPostponed(
                adding(api).environment("BATON_WATCHDOG_SECONDS", "1").start(),
                60,
                "The GPU has not answered for \\d+ s");
    }

    @Test
    void kernelsThatAreAlwaysLongAreNoHang() throws Exception {
        var client = adding(2, source(Api.CUDA), Api.CUDA).environment("BATON_WATCHDOG_SECONDS", "3");
        hasSums(client.environment("CARD_KERNEL_MICROS", "3500000").start(), 2);
    }

    @ParameterizedTest
    @EnumSource
    void aLostDevicePostponesWithBackOffUntilThereIsProgress(Api api) throws Exception {
        var client = working(adding(api));
        card.inject("lost");
        isPostponed(client, 60, "The GPU was lost: .*");
        isPostponed(client.start(), 120, "NVIDIA GPU 0, .* was not found .*");
        card.heal("lost");
        card.inject("busy");
        isPostponed(client.start(), 240, "The GPU cannot be opened: .*");
        card.heal("busy");
        working(client);
        card.inject("lost");
        isPostponed(client, 60, "The GPU was lost: .*");
        card.heal("lost");
        finish(client);
        assertThat(client.log()).containsPattern("resuming at step [1-9]").doesNotContain("starting over");
    }

    @ParameterizedTest
    @CsvSource({"OPENCL, CL_OUT_OF_RESOURCES", "CUDA, CUDA_ERROR_ILLEGAL_ADDRESS"})
    void aKernelsFaultFailsOnlyWhenItRecursWithNoProgress(Api api, String code) throws Exception {
        var client = working(adding(api));
        card.inject("crash");
        isPostponed(client, 60, "The GPU was reset, or a kernel faulted: .*" + code);
        isPostponed(client.start(), 120, "The GPU was reset, or a kernel faulted: .*" + code);
        fails(client.start(), "Gave up after 2 tries without progress", code);
    }

    @ParameterizedTest
    @CsvSource({"OPENCL, CL_INVALID_COMMAND_QUEUE", "CUDA, CUDA_ERROR_LAUNCH_FAILED"})
    void resetsThatOthersCausedLoseNothingHoweverMany(Api api, String code) throws Exception {
        var client = adding(api);
        for (int i = 0; i < 3; i++) {
            working(client);
            card.inject("reset");
            isPostponed(client, 60, ".*" + code);
            card.heal("reset");
        }
        finish(client);
        assertThat(client.log()).containsPattern("resuming at step [1-9]").doesNotContain("starting over");
    }

    /** OpenCL has no code for it, so there it is known by how long the kernel had run. */
    @ParameterizedTest
    @CsvSource({"OPENCL, 4000000, seems to have run", "CUDA, 1000, ran"})
    void theSecondKernelThatOutlastsTheDisplaysWatchdogIsTheLast(Api api, String micros, String words)
            throws Exception {
        var client =
                adding(api).environment("CARD_KERNEL_MICROS", "9000000").environment("CARD_WATCHDOG_MICROS", micros);
        isPostponed(client.start(), 60, "A kernel " + words + " for longer than the display's watchdog allows .*");
        fails(client.start(), "for the second time", "split the work into launches of well under a second");
    }

    @Test
    void aQuitSavesWhenQuickStepsHaveTurnedSlow() throws Exception {
        var client =
                adding(Api.CUDA).environment("CARD_QUICK_LAUNCHES", "10000").environment("CARD_KERNEL_MICROS", "20000");
        client.start().awaitProgress(0.5).quit();
        assertThat(client.log()).containsPattern("at most (1?\\d{1,3}|2[0-5]\\d\\d) ms queued");
        finish(client);
        assertThat(client.log()).containsPattern("resuming at step 10[0-9]{3}\\b");
    }

    @ParameterizedTest
    @CsvSource({
        "OPENCL, down, .* was not found .*OpenCL platform 0 .Portable Computing Language. was passed over: .*",
        "CUDA, down, .* was not found .*CUDA was passed over: cuInit failed with CUDA_ERROR_SYSTEM_DRIVER_MISMATCH.*",
        "OPENCL, no-compiler, .*the driver's compiler cannot build even an empty kernel.*"
    })
    void aDriverThatIsDownAtTheFirstStartPostponesAndSaysWhy(Api api, String fault, String notice) throws Exception {
        var client = adding(api);
        card.inject(fault);
        isPostponed(client.start(), 60, notice);
        card.heal(fault);
        finish(client);
    }

    @Test
    void aJobWithNoGpuIsPostponedWhileNoDriverListsACpu() throws Exception {
        var client = adding(1, source(Api.OPENCL)).set("gpu_type", "").set("gpu_device_num", -1);
        isPostponed(client.start(), 60, ".*no OpenCL CPU device was found .OpenCL finds no driver.");
        hasSums(client.environment("OCL_ICD_VENDORS", "pocl.icd").start(), 1);
    }

    @Test
    void aDriverThatIsTooOldIsNamedAndNotCalled() throws Exception {
        card.inject("old");
        fails(adding(Api.OPENCL).start(), "has OpenCL 1.1 Mesa, and Baton needs OpenCL 1.2");
    }

    @ParameterizedTest
    @EnumSource
    void memoryThatIsTakenPostponesAndSaysHowMuchIsNeeded(Api api) throws Exception {
        var client = adding(STEPS, source(api) + buffer("more", 24), api);
        int delay = 60;
        for (String fault :
                api == Api.CUDA ? List.of("full", "full-late") : List.of("full", "full-late", "full-vague")) {
            card.inject(fault);
            isPostponed(client.start(), delay, "Not enough free GPU memory: this task needs 2\\d.* M.*");
            card.heal(fault);
            delay *= 2;
        }
        finish(client);
    }

    @ParameterizedTest
    @CsvSource({"OPENCL, 300, of GPU memory", "CUDA, 300, of GPU memory", "OPENCL, 100, one buffer of"})
    void whatTheCardCouldNeverHoldFails(Api api, int mebibytes, String cause) throws Exception {
        var client = adding(1, source(api) + buffer("more", mebibytes), api);
        fails(client.start(), cause);
        assertThat(client.read("boinc_finish_called")).matches("195\nThis task needs .* only .*\nnotice\n");
    }

    private static String buffer(String name, int mebibytes) {
        return "<buffer name=\"%s\" type=\"char\" count=\"%d\"/>".formatted(name, mebibytes << 20);
    }

    @ParameterizedTest
    @CsvSource({"OPENCL, lost", "CUDA, lost", "CUDA, freeze", "OPENCL, busy", "CUDA, busy"})
    void aProcessTaskThatFailsWithItsGpuIsPostponed(Api api, String fault) throws Exception {
        var client = processTask(api);
        card.inject(fault);
        Files.writeString(client.slot().resolve("status"), "1\n");
        isPostponed(client, 60, "The task failed, and .* no longer answers");
        card.heal(fault);
        Files.writeString(client.slot().resolve("status"), "0\n");
        assertThat(client.start().awaitSuccess().read("starts")).isEqualTo("start\nstart\n");
    }

    @Test
    void aProcessTaskThatFailsOnAHealthyGpuIsAnError() throws Exception {
        var client = processTask(Api.CUDA);
        Files.writeString(client.slot().resolve("status"), "1\n");
        fails(client, "failed");
    }

    /** Starts a task that waits to be told its exit status, and returns once its GPU is identified. */
    private StandInClient processTask(Api api) throws Exception {
        var client = wrapper("<task><application>app</application></task>", api);
        client.input(
                        "app",
                        "#!/bin/sh\necho start >>starts\nuntil [ -s status ]; do sleep 0.05; done\nexit $(cat status)\n")
                .toFile()
                .setExecutable(true);
        return client.environment("BATON_WATCHDOG_SECONDS", "24").start().awaitLog("PCI 0000:01:00");
    }
}
