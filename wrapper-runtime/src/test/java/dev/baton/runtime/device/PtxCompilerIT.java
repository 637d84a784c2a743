package dev.baton.runtime.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.ElementType;
import dev.baton.Job;
import dev.baton.Source;
import dev.baton.shims.cuda.Ptx;
import dev.baton.shims.gpu.KernelInfo;
import dev.baton.tool.ptx.PtxCompiler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code baton ptx} makes of programs. The examples' {@code FamiliesIT} checks the results of running its PTX. */
class PtxCompilerIT extends CardHarness {
    static void typedefs(Job job) {
        OpenClIT.checksTypedefs(job, job.device().compile(Source.file(job.resolve("types.ptx"))));
    }

    @Test
    void argumentsAreCheckedOnCudaToo() throws Exception {
        var client = app("typedefs", Api.CUDA);
        client.input("types.ptx", Card.ptx("types.cl", "#define WIDE\n" + OpenClIT.TYPEDEFS));
        client.start().awaitSuccess();
    }

    static void prime(Job job) {
        var out = job.device().array(ElementType.BYTE, 200);
        job.device()
                .compile(Source.file(job.resolve("echo.ptx")))
                .kernel("echo")
                .over(1009)
                .with(out, (byte) 0, (short) 0, 0, 0L, 0f, 0.0, 0)
                .launch();
        job.log(new String(out.read(), UTF_8).split("\0")[0]);
    }

    /** The stand-in prints the eighth and ninth arguments as if they were offsets. */
    @Test
    void aPrimeSizeRunsInFullBlocks() throws Exception {
        var client = app("prime", Api.CUDA);
        client.input(
                "echo.ptx",
                Card.ptx(
                        "echo.cl",
                        "kernel void echo(global char *out, char a, short b, int c, long d, float e, double f, int g) {}"));
        assertThat(client.start().awaitSuccess().log()).contains("0 and 1009 of 0; 4x1x1 of 256x1x1");
    }

    @Test
    void thePtxIsTheOldestForItsCardAndOnlyKernelsBlindToTheirGroupAreGuarded() throws Exception {
        String ptx = Card.ptx("k.cl", """
                size_t size(void) { return get_global_size(0); }
                kernel void blind(global int *a) { a[get_global_id(0)] = get_global_size(0); printf("%d", a[0]); }
                kernel void indirect(global int *a) { a[0] = size(); }
                kernel void grouped(global int *a) { a[0] = get_group_id(0); }
                kernel void waits(global int *a) { barrier(CLK_GLOBAL_MEM_FENCE); }
                kernel void raw(global int *a) { int x; __asm__("mov.u32 %0, %%laneid;" : "=r"(x)); a[0] = x; }
                """);
        assertThat(ptx).contains(".version 4.2\n.target sm_50\n", ".visible .entry blind(");
        assertThat(Ptx.kernels(ptx).values().stream()
                        .filter(kernel -> kernel.hidden().contains(KernelInfo.Hidden.GUARDED))
                        .map(KernelInfo::symbol))
                .containsExactly("blind");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "int lost(int); kernel void k(global int *a) { *a = lost(get_work_dim()); } | nothing defines",
                "kernel void k(read_only image2d_t picture) {} | images are not supported",
                "kernel void k() { oops; } | k.cl:1:19: error: use of undeclared identifier 'oops'"
            })
    void whatCannotRunIsRefused(String text, String cause) throws Exception {
        Card.ptx("k.cl", "");
        assertThatThrownBy(() -> Card.ptx("k.cl", text))
                .isInstanceOf(BatonException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void cudaCKeepsItsNamesAndTypes() throws Exception {
        Card.needNvrtc(12);
        List<String> warnings = new ArrayList<>();
        String ptx = PtxCompiler.compile(
                Source.of("k.cu", """
                        #include <stdint.h>
                        #include <cmath>
                        typedef float real;
                        struct Body { float mass; };
                        __device__ __noinline__ float first() { extern __shared__ float pool[]; return pool[0]; }
                        extern "C" __global__ void plain(const real *a, uint64_t n, Body *b, float4 *c) { int unused; }
                        namespace sim { __global__ void step(double *a, bool on) { *a = std::sqrt(first()); } }
                        template <class T> __global__ void generic(T *a, T b) {}
                        template __global__ void generic<float>(float *, float);
                        __global__ void twice(int) {}
                        __global__ void twice(float) {}
                        """).options("-O3 -arch sm_30 --fmad false -use_fast_math -std=c++17 -cl-mad-enable"),
                50,
                warnings::add);
        Map<String, String> kernels = new TreeMap<>();
        Ptx.kernels(ptx)
                .forEach((name, kernel) -> kernels.put(
                        name,
                        kernel.parameters().stream()
                                .map(parameter -> (parameter.kind() + " " + parameter.type()).strip())
                                .collect(Collectors.joining(", "))));
        assertThat(kernels)
                .isEqualTo(Map.of(
                        "plain", "BUFFER float, SCALAR ulong, BUFFER void, BUFFER float4",
                        "sim::step", "BUFFER double, SCALAR uchar, LOCAL void",
                        "generic", "WORD, SCALAR float",
                        "_Z5twicei", "SCALAR int",
                        "_Z5twicef", "SCALAR float"));
        assertThat(warnings).singleElement().asString().contains("k.cu(6)", "unused");
    }
}
