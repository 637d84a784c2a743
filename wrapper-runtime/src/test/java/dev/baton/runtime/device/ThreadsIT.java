package dev.baton.runtime.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Api;
import dev.baton.ElementType;
import dev.baton.Job;
import dev.baton.Kernel;
import dev.baton.Program;
import dev.baton.Source;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every call on a device, an array or a kernel is safe from any thread, or throws. */
class ThreadsIT extends CardHarness {
    private static Program program(Job job) {
        return job.device().compile(Source.of("add.cl", ADD_CL), Source.of("add.ptx", addPtx("8.0", 75)));
    }

    private static CompletableFuture<Void> inThread(Runnable action) {
        return CompletableFuture.runAsync(action, task -> new Thread(task).start());
    }

    static void work(Job job) {
        var shared = job.device().array(ElementType.LONG, ITEMS);
        IntStream.rangeClosed(1, 4)
                .mapToObj(number -> inThread(() -> {
                    byte[] own = new byte[5 << 20];
                    Arrays.fill(own, (byte) number);
                    try (var array = job.device().copyOf(own)) {
                        Kernel add = program(job).kernel("add").over(ITEMS);
                        for (int i = 0; i < 500; i++) {
                            add.with(shared, (long) number).launch();
                        }
                        assertThat(Arrays.equals(array.read(), own)).isTrue();
                        job.output("out" + number).write(array);
                    }
                }))
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(shared.read()).startsWith(5000, 10_000);

        Kernel add = program(job).kernel("add").over(ITEMS).with(shared, 1L);
        inThread(add::launch).join();
        inThread(() -> add.set(1, 2L)).join();
        assertThatThrownBy(add::launch).hasMessageContaining("another thread has changed the kernel add");
        add.set(1, 4L).launch();
        assertThat(shared.read()).startsWith(5005);

        var half = job.state()
                .array(
                        "half",
                        ElementType.INT,
                        1,
                        array -> assertThatThrownBy(inThread(array::read)::join)
                                .hasMessageContaining("is being initialized by another thread"));
        job.state().restore();
        inThread(half::read).join();
    }

    @ParameterizedTest
    @EnumSource
    void threadsGetTheirOwnBytesAndNeverEachOthersArguments(Api api) throws Exception {
        var client = app("work", api).start().awaitSuccess();
        for (int number = 1; number <= 4; number++) {
            byte[] expected = new byte[5 << 20];
            Arrays.fill(expected, (byte) number);
            assertThat(Arrays.mismatch(Files.readAllBytes(client.slot().resolve("out" + number)), expected))
                    .isEqualTo(-1);
        }
    }

    static void kernelInEachStep(Job job) {
        var sums = job.state().longs("sums", ITEMS, i -> 0);
        Kernel early = program(job).kernel("add").over(ITEMS).with(sums, 1L);
        job.loop(1000, step -> {
            program(job).kernel("add").over(ITEMS).with(sums, step).launch();
            if (step % 100 == 0) {
                early.launch();
            }
        });
        assertThat(sums.read()).startsWith(499_500 + 10);
    }

    @Test
    void aProgramAndAKernelMadeInEachStepUseFewOfTheDrivers() throws Exception {
        assertThat(app("kernelInEachStep", Api.OPENCL).start().awaitSuccess().log())
                .containsOnlyOnce("card: building")
                .contains("card: 65 kernels were made");
    }
}
