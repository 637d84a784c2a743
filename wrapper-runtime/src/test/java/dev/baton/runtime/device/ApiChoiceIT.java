package dev.baton.runtime.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Api;
import dev.baton.Job;
import dev.baton.Kernel;
import dev.baton.Source;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jocl.cl_command_queue;
import org.junit.jupiter.api.Test;

/** The job's API does not depend on the order of the app's statements. */
class ApiChoiceIT extends CardHarness {
    private static final Source CL = Source.of("add.cl", ADD_CL);
    private static final Source PTX = Source.of("add.ptx", addPtx("8.0", 75));

    static void arraysFirst(Job job) {
        long[] large = LongStream.range(0, 300_000).toArray();
        var copy = job.device().copyOf(large);
        var sums = job.state().longs("sums", ITEMS, i -> 1000);
        job.state().restore();
        Kernel early = job.device().compile(CL, PTX).kernel("add").over(ITEMS).with(sums, 1L);
        early.launch();
        assertThat(job.device().info().api()).isEqualTo(Api.OPENCL);
        job.device().compile(PTX).kernel("add").over(ITEMS).with(sums, 10L).launch();
        early.launch();
        assertThat(job.device().info().api()).isEqualTo(Api.CUDA);
        assertThat(sums.read()).startsWith(1012, 1024);
        assertThat(Arrays.equals(copy.read(), large)).isTrue();
        assertThatThrownBy(() -> job.device().compile(CL)).hasMessageContaining("neither can run all of");
    }

    @Test
    void arraysAndProgramsFollowALaterProgramToItsApi() throws Exception {
        app("arraysFirst", Api.values()).start().awaitSuccess();
    }

    static void handlesFirst(Job job) {
        job.device().unwrap(cl_command_queue.class);
        assertThatThrownBy(() -> job.device().compile(PTX))
                .hasMessageContaining("call job.device(Api) before unwrap()");
    }

    @Test
    void rawHandlesCannotFollow() throws Exception {
        app("handlesFirst", Api.values()).start().awaitSuccess();
    }
}
