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
import java.util.List;
import org.junit.jupiter.api.Test;

/** What Baton asks of an OpenCL driver, seen from below the binding. */
class OpenClIT extends CardHarness {
    static final String TYPEDEFS = """
            #ifdef WIDE
            typedef double real;
            #else
            typedef float real;
            #endif
            typedef real alias;
            typedef const float fp;
            typedef uint2 pair;
            typedef enum { ON } mode;
            typedef struct { int a; float b; } record;
            #define float nonsense
            kernel void k(global fp *a, alias x, global pair *b, mode m, global record *c, local alias *d) {}
            kernel void vector(pair p) {}
            """;

    /** With {@link #TYPEDEFS} built as {@code WIDE}. */
    static void checksTypedefs(Job job, Program program) {
        var floats = job.device().array(ElementType.FLOAT, 2);
        var ints = job.device().array(ElementType.INT, 2);
        var doubles = job.device().array(ElementType.DOUBLE, 2);
        Kernel kernel =
                program.kernel("k").with(floats, 3.0, ints, 0, doubles, new Kernel.Local(ElementType.DOUBLE, 1));
        kernel.over(1).launch();
        assertThatThrownBy(() -> kernel.set(0, doubles))
                .hasMessageContaining("must be global float* a, not global double*");
        assertThatThrownBy(() -> kernel.set(1, 3f)).hasMessageContaining("must be double x, not float");
        assertThatThrownBy(() -> kernel.set(1, 3L)).hasMessageContaining("must be double x, not long");
        assertThatThrownBy(() -> kernel.set(2, floats)).hasMessageContaining("must be global uint2* b");
        assertThatThrownBy(() -> kernel.set(3, 1f)).hasMessageContaining("int m, not float");
        assertThatThrownBy(() -> kernel.set(5, new Kernel.Local(ElementType.LONG, 1)))
                .hasMessageContaining("local double*");
        assertThatThrownBy(() -> program.kernel("vector").with(1L)).hasMessageContaining("must be uint2 p");
    }

    static void typedefs(Job job) {
        checksTypedefs(
                job,
                job.device().compile(Source.of("types.cl", TYPEDEFS).options("-D WIDE --fmad=false -cl-mad-enable")));
    }

    @Test
    void typedefsAreCheckedAndOptionsGivenAlsoFromTheCache() throws Exception {
        for (String how : List.of("types.cl: compiled", "types.cl: from the kernel cache")) {
            assertThat(app("typedefs", Api.OPENCL).start().awaitSuccess().log())
                    .contains(how, "card: building with -DWIDE -cl-mad-enable ");
        }
    }

    @Test
    void aJobRunsWithoutItsKernelCache() throws Exception {
        var client = adding(3, source(Api.OPENCL), Api.OPENCL);
        Files.writeString(client.project().resolve("baton_kernels"), "no folder");
        hasSums(client.start(), 3);
        assertThat(client.log()).contains("the cached code cannot be read", "add.cl was not cached");
    }

    @Test
    void theSecondGpuMayBeTheFirstOfItsPlatform() throws Exception {
        var client = adding(3, source(Api.OPENCL), Api.OPENCL)
                .environment("CARD_PLATFORMS", "2")
                .environment("POCL_DEVICES", "basic pthread");
        hasSums(client.set("gpu_device_num", 1).start(), 3);
        assertThat(client.log()).contains("device: GPU 0: pthread");
    }
}
