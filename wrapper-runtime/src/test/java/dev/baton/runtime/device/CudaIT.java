package dev.baton.runtime.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.Api;
import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.ElementType;
import dev.baton.Job;
import dev.baton.Kernel;
import dev.baton.Source;
import dev.baton.shims.cuda.CudaDriver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real JCuda binding and the real NVRTC, over a stand-in driver that checks each call. */
class CudaIT extends CardHarness {
    private static final String ADD_CU = """
            #include <stdint.h>
            __global__ void add(int64_t *sums, int64_t number) { int unused; sums[threadIdx.x] += number; }""";
    private static final String ECHO_CL = """
            kernel void echo(global char *out, char a, short b, int c, long d, float e, double f, local int *g, local float h[]) {}""";

    public static void main(String[] args) {
        Baton.run(args, job -> {
            switch (args[0]) {
                case "echo" -> echo(job);
                case "copy" -> copy(job);
                default -> job.device().compile(Source.of("add.cl", ADD_CL));
            }
            job.output("maps").write(Files.readString(Path.of("/proc/self/maps")));
        });
    }

    private static void echo(Job job) {
        var out = job.device().array(ElementType.BYTE, 200);
        Kernel echo = job.device().compile(Source.file(job.resolve("echo.ptx"))).kernel("echo");
        echo.with(
                out,
                (byte) -1,
                (short) -2,
                -3,
                -1L << 40,
                0.5f,
                1e100,
                new Kernel.Local(ElementType.INT, 9),
                new Kernel.Local(ElementType.FLOAT, 8));
        Runnable launch = () -> {
            try {
                echo.launch();
                job.log(new String(out.read(), UTF_8).split("\0")[0]);
            } catch (BatonException e) {
                job.log(e.getMessage());
            }
        };
        for (long[] size : new long[][] {{1000}, {257}, {64, 64}, {1, 1, 256}, {256, 100_000}, {1, 65_537}}) {
            echo.over(size);
            // A context belongs to a thread.
            CompletableFuture.runAsync(launch, task -> new Thread(task).start()).join();
        }
        echo.over(64, 6).groups(16, 3);
        launch.run();
    }

    private static void copy(Job job) {
        int[] values = IntStream.range(0, 700_000).toArray();
        try (var array = job.device().array(ElementType.INT, values.length + 10)) {
            array.write(10, values);
            assertThat(Arrays.copyOfRange(array.read(), 10, values.length + 10)).isEqualTo(values);
            int[] part = new int[4];
            array.read(9, part);
            assertThat(part).containsExactly(0, 0, 1, 2);
            array.fill((byte) -1);
            assertThat(IntStream.of(array.read()).distinct()).containsExactly(-1);
            assertThat(array.unwrap(jcuda.driver.CUdeviceptr.class)).isNotNull();
        }
        assertThat(jcuda.driver.JCudaDriver.cuStreamSynchronize(job.device().unwrap(jcuda.driver.CUstream.class)))
                .isZero();
    }

    @Test
    void aLinkedAppsArgumentsAndSizesReachTheDriver() throws Exception {
        var client = app(CudaIT.class, "echo", Api.CUDA);
        client.input("echo.ptx", Card.ptx("echo.cl", ECHO_CL));
        assertThat(client.start().awaitSuccess().log())
                .containsSubsequence(
                        "-1 -2 -3 -1099511627776 0.5 1e+100; local at 0 and 128 of 160; 4x1x1 of 250x1x1",
                        "the kernel echo is slow: its size divides only into blocks of 1,",
                        "257x1x1 of 1x1x1",
                        "1x16x1 of 64x4x1",
                        "1x1x4 of 1x1x64",
                        "2x50000x1 of 128x2x1",
                        "65537 work items in groups of 1 are more than CUDA allows on axis 1",
                        "4x2x1 of 16x3x1");
    }

    @Test
    void aLinkedAppCopiesAndUnwrapsOnTheAssignedCard() throws Exception {
        var client = app(CudaIT.class, "copy", Api.CUDA).set("gpu_device_num", 1);
        assertThat(client.start().awaitSuccess().log())
                .contains("Stand-in 1 (CUDA, sm_86, driver 12.4, PCI 0000:02:00)", "context on device 1");
        assertThat(client.read("maps")).contains("JCuda");
    }

    @Test
    void jcudaIsNotLoadedWithoutADriver() throws Exception {
        assumeTrue(CudaDriver.list().devices().isEmpty(), "this computer has CUDA");
        var client = app(CudaIT.class, "compile", Api.OPENCL);
        client.environment("JAVA_TOOL_OPTIONS", "-Xlog:class+load:classes")
                .start()
                .awaitSuccess();
        assertThat(client.read("classes")).contains("CudaDriver").doesNotContain(" jcuda.");
        assertThat(client.read("maps")).contains("JOCL").doesNotContain("JCuda");
    }

    @ParameterizedTest
    @CsvSource({"86, 99, 86", "80, 99, 75", "90, 99, 90", "100, 99, 86", "86, 8, 75"})
    void theBestPtxThatCardAndDriverCanRunIsChosen(int card, int newestPtx, int chosen) throws Exception {
        var client = adding(3, "<source>add.ptx</source><source>90a.ptx</source><source>86.ptx</source>", Api.CUDA);
        client.input("86.ptx", addPtx("9.0", 86));
        client.input("90a.ptx", addPtx("8.0", 90).replace("sm_90", "sm_90a"));
        hasSums(
                client.environment("CARD_SM", "" + card)
                        .environment("CARD_PTX_VERSION", "" + newestPtx)
                        .start(),
                3);
        assertThat(client.log()).contains("assembling PTX for sm_" + chosen);
    }

    @ParameterizedTest
    @CsvSource({"CARD_SM, 61, it needs PTX for its architecture", "CARD_PTX_VERSION, 7, its driver is too old"})
    void ptxThatCannotRunIsAnErrorThatSaysWhy(String setting, String value, String cause) throws Exception {
        fails(adding(Api.CUDA).environment(setting, value).start(), "can run none of [add.ptx]: " + cause);
    }

    @Test
    void ptxThatIsTooNewForTheDriverGivesWayToOpenCl() throws Exception {
        var client = adding(3, source(Api.CUDA) + source(Api.OPENCL), Api.values());
        hasSums(client.environment("CARD_PTX_VERSION", "7").start(), 3);
        assertThat(client.log()).containsPattern("(?s)its driver is too old.*device: .*\\(OpenCL");
    }

    /** Windows binds all of a library's imports as it loads, and an old driver lacks some of JCuda's. */
    @Test
    void aDriverThatJcudaCannotLinkToIsNamedAndGivesWayToOpenCl() throws Exception {
        var client = adding(3, source(Api.CUDA) + source(Api.OPENCL), Api.CUDA)
                .environment("LD_BIND_NOW", "1")
                .environment("CARD_DRIVER", "11040");
        isPostponed(client.start(), 60, ".*the driver has CUDA 11.4, and this app needs 12 or later.*");
        hasSums(card.assign(client, Api.values()).start(), 3);
    }

    @Test
    void openClAloneOnCudaSaysHowToGetPtx() throws Exception {
        fails(adding(3, source(Api.OPENCL) + "<api>cuda</api>", Api.values()).start(), "baton package --ptx");
    }

    /** The client gives such a card the OpenCL index 0, which is another card's. */
    @Test
    void aCardWithoutOpenClIsNotTakenForTheFirst() throws Exception {
        var client = adding(3, source(Api.OPENCL) + source(Api.CUDA), Api.values());
        hasSums(client.set("gpu_device_num", 1).start(), 3);
        assertThat(client.log()).contains("context on device 1").doesNotContain("(OpenCL");
    }

    @Test
    void badPtxIsAnErrorWithTheDriversLog() throws Exception {
        var client = adding(Api.CUDA);
        client.input("add.ptx", addPtx("8.0", 75) + "nonsense");
        fails(client.start(), "CUDA_ERROR_INVALID_PTX", "ptxas says no");
    }

    /** NVRTC 13 has dropped sm_61, and NVRTC 12 makes only PTX for a card that it does not know. */
    @ParameterizedTest
    @CsvSource({"12040, 86, false", "13000, 61, false", "13000, 120, false", "12040, 88, true"})
    void cudaCIsCompiledOnceForAllJobs(int driver, int capability, boolean throughPtx) throws Exception {
        Card.needNvrtc(12);
        Card.needNvrtc(13);
        for (String how : List.of("add.cu: compiled", "add.cu: from the kernel cache")) {
            var client = adding(3, "<source>add.cu</source>", Api.CUDA);
            client.input("add.cu", ADD_CU);
            hasSums(
                    client.environment("CARD_DRIVER", "" + driver)
                            .environment("CARD_SM", "" + capability)
                            .start(),
                    3);
            assertThat(client.log()).contains(how);
            assertThat(client.log().contains("\"unused\" was declared but never referenced"))
                    .isEqualTo(how.endsWith("compiled"));
            assertThat(client.log().contains("assembling PTX")).isEqualTo(throughPtx && how.endsWith("compiled"));
        }
    }

    @Test
    void assembledPtxIsCachedUntilTheDriverChanges() throws Exception {
        List<Boolean> assembled = new ArrayList<>();
        for (String driver : List.of("12040", "12040", "12080")) {
            var client = adding(3, source(Api.CUDA), Api.CUDA).environment("CARD_DRIVER", driver);
            hasSums(client.start(), 3);
            assembled.add(client.log().contains("assembling PTX"));
        }
        assertThat(assembled).containsExactly(true, false, true);
    }

    @ParameterizedTest
    @CsvSource({
        "<source>add.cl</source>, OpenCL",
        "<source>add.ptx</source>, CUDA",
        "<source>add.cl</source><source>add.ptx</source><api>cuda</api>, CUDA",
        "<source>new.ptx</source><source>add.cl</source><api>opencl</api>, OpenCL",
        "<source>new.ptx</source><source>add.cl</source>, OpenCL"
    })
    void aSourceRunsOnItsOwnApiUnlessAskedOtherwise(String elements, String api) throws Exception {
        var client = adding(3, elements, Api.values());
        client.input("new.ptx", addPtx("8.0", 120));
        hasSums(client.start(), 3);
        assertThat(client.log()).containsPattern("device: .*\\(" + api);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "<device_bound/>"})
    void aCheckpointCrossesBetweenApisUnlessItIsDeviceBound(String bound) throws Exception {
        var client = adding(STEPS, source(Api.OPENCL) + source(Api.CUDA) + bound, Api.OPENCL);
        working(client).quit();
        working(card.assign(client, Api.CUDA)).quit();
        finish(card.assign(client, Api.OPENCL));
        String action = bound.isEmpty() ? "recompiling and resuming at step [1-9]" : "starting over";
        assertThat(client.log())
                .containsPattern("OpenCL.* -> .*CUDA.*" + action)
                // The first start's work is taken up again, unless the second has left it far behind.
                .containsPattern(
                        "CUDA.* -> .*OpenCL.*" + (bound.isEmpty() ? action : "(taking up the work|starting over)"));
    }
}
