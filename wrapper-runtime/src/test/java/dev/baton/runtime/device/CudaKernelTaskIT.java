package dev.baton.runtime.device;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Api;
import org.junit.jupiter.api.Test;

/** What a kernel task's arguments become in a launch on the stand-in CUDA driver. */
class CudaKernelTaskIT extends CardHarness {
    @Test
    void wholeNumbersFitTheirParametersAndLocalMemorySizesTheSharedArray() throws Exception {
        var client = wrapper("""
                <kernel_task><param name="n" default="50"/><source>echo.ptx</source><steps>3</steps>
                <buffer name="out" type="char" count="200" output="out"/>
                <local name="pool" type="float" count="$(2 * n)"/>
                <launch kernel="echo" global="64" local="32"
                    args="out $(-STEP) $n $(0xFFFFFFFF - STEP) $(n * 1e10) float($n) 0.25 7 8 pool"/>
                </kernel_task>""", Api.CUDA);
        client.input("echo.ptx", """
                .version 8.0
                .target sm_75
                .extern .shared .align 16 .b8 pool[];
                .visible .entry echo(.param .u64 out, .param .u8 a, .param .u16 b, .param .u32 c, .param .u64 d,
                        .param .f32 e, .param .f64 f, .param .u32 g, .param .u32 h) { mov.u32 %r1, pool; ret; }
                """);
        assertThat(client.start().awaitSuccess().read("out"))
                .startsWith("-2 50 -3 500000000000 50 0.25; local at 7 and 8 of 400; 2x1x1 of 32x1x1");
    }
}
