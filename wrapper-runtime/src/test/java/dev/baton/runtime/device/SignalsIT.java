package dev.baton.runtime.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Api;
import dev.baton.Job;
import dev.baton.Kernel;
import dev.baton.Source;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No driver changes how Java behaves, or how Baton hears TERM. */
class SignalsIT extends CardHarness {
    static void divides(Job job) {
        int zero = job.arguments().size() - 2;
        Runnable java = () ->
                assertThatThrownBy(() -> job.log("1000 / 0 = " + 1000 / zero)).isInstanceOf(ArithmeticException.class);
        job.device().info();
        java.run();
        var sums = job.state().longs("sums", ITEMS, i -> 0);
        Kernel add = job.device()
                .compile(Source.of("add.cl", ADD_CL), Source.of("add.ptx", addPtx("8.0", 75)))
                .kernel("add");
        java.run();
        job.loop(Long.MAX_VALUE, step -> {
            add.over(ITEMS).with(sums, step).launch();
            sums.read();
            if (step == 100) {
                java.run();
                job.log("idle");
                LockSupport.parkNanos(1_000_000_000);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void handlersThatADriverTakesAtAnyCallAreGivenBack(Api api) throws Exception {
        card.inject("signals");
        var client = app("divides", api).start().awaitLog("idle");
        card.heal("signals");
        client.process().destroy();
        assertThat(client.awaitExit().status()).as(client.log()).isZero();
        assertThat(client.log()).contains("stopped").doesNotContain("the driver got signal");
    }

    static void bothDivide(Job job) {
        var numbers = job.device().copyOf(new int[] {1000, 0, 0});
        job.device()
                .compile(Source.of("divide.cl", "kernel void divide(global int *n) { n[0] /= n[1]; n[2] = 7; }"))
                .kernel("divide")
                .over(1)
                .with(numbers)
                .launch();
        int[] result = numbers.read();
        assertThat(result[2]).isEqualTo(7);
        assertThatThrownBy(() -> job.log("1000 / 0 = " + 1000 / result[1])).isInstanceOf(ArithmeticException.class);
    }

    /** OpenCL allows a kernel to, and PoCL needs a handler of its own for that. */
    @ParameterizedTest
    @ValueSource(strings = {"basic", "pthread"})
    void aKernelMayDivideByZeroWhileJavaMayNot(String device) throws Exception {
        app("bothDivide", Api.OPENCL)
                .environment("POCL_DEVICES", device)
                .start()
                .awaitSuccess();
    }
}
