package dev.baton.runtime.device;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.NativeLibrary;
import dev.baton.Api;
import dev.baton.ElementType;
import dev.baton.Job;
import dev.baton.Kernel;
import dev.baton.Source;
import dev.baton.runtime.NativeTools;
import java.nio.file.Files;
import java.nio.file.Path;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.jocl.CL;
import org.jocl.cl_command_queue;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Work that an app queues through raw handles, with the bindings' exceptions turned on. */
class RawHandlesIT extends CardHarness {
    private static final int BLAS_STEPS = 3000;

    /** Adds 1 to every element at each step, with CLBlast's SAXPY. */
    static void blas(Job job) {
        CL.setExceptionsEnabled(true);
        var sums = job.state().floats("sums", ITEMS, i -> 0);
        var ones = job.device().array(ElementType.FLOAT, ITEMS);
        ones.setAll((chunk, at, index) -> chunk[at] = 1);
        var axpy = NativeLibrary.getInstance("libclblast.so.1").getFunction("CLBlastSaxpy");
        cl_command_queue queue = job.device().unwrap(cl_command_queue.class);
        long x = ones.unwrap(cl_mem.class).getNativePointer();
        long y = sums.unwrap(cl_mem.class).getNativePointer();
        job.loop(BLAS_STEPS, step -> {
            int code = axpy.invokeInt(
                    new Object[] {(long) ITEMS, 1f, x, 0L, 1L, y, 0L, 1L, new long[] {queue.getNativePointer()}, null});
            if (code != CL.CL_SUCCESS) {
                // As CLBlast's Java binding does.
                throw new org.jocl.CLException(CL.stringFor_errorCode(code), code);
            }
        });
        job.output("sum").write(String.valueOf(sums.read()[ITEMS - 1]));
    }

    @Test
    void clblastIsPacedWaitedForAndResumedAfterAReset() throws Exception {
        NativeTools.need(Files.exists(Path.of("/usr/share/doc/libclblast1")), "libclblast1");
        var client = app("blas", Api.OPENCL);
        working(client).quit();
        assertThat(client.log()).containsPattern("spun for 0 us; at most \\d{1,3} ms queued");
        working(client);
        card.inject("reset");
        isPostponed(client, 60, ".*CL_INVALID_COMMAND_QUEUE");
        card.heal("reset");
        assertThat(client.environment("CARD_KERNEL_MICROS", "")
                        .start()
                        .awaitSuccess()
                        .read("sum"))
                .isEqualTo(BLAS_STEPS + ".0");
    }

    static void cuda(Job job) {
        JCudaDriver.setExceptionsEnabled(true);
        var sums = job.state().longs("sums", ITEMS, i -> 0);
        CUfunction add = job.device()
                .compile(Source.of("add.ptx", addPtx("8.0", 75)))
                .kernel("add")
                .unwrap(CUfunction.class);
        CUstream stream = job.device().unwrap(CUstream.class);
        jcuda.Pointer toSums = jcuda.Pointer.to(sums.unwrap(CUdeviceptr.class));
        job.loop(
                STEPS,
                step -> JCudaDriver.cuLaunchKernel(
                        add,
                        1,
                        1,
                        1,
                        ITEMS,
                        1,
                        1,
                        0,
                        stream,
                        jcuda.Pointer.to(toSums, jcuda.Pointer.to(new long[] {step})),
                        null));
        job.output("sums").write(sums);
    }

    @Test
    void rawCudaLaunchesAreTooAndTheirOwnExceptionsAreJudged() throws Exception {
        var client = app("cuda", Api.CUDA);
        working(client).quit();
        assertThat(client.log()).containsPattern("spun for 0 us; at most \\d{1,3} ms queued");
        card.inject("full-late");
        isPostponed(client.start(), 60, "Not enough free GPU memory.*the app's own CUDA call.*");
        card.heal("full-late");
        finish(client);
    }

    static void adds(Job job) {
        CL.setExceptionsEnabled(true);
        if (System.getenv("OCL_ICD_VENDORS").endsWith("none.icd")) {
            JCudaDriver.setExceptionsEnabled(true);
        }
        var sums = job.state().longs("sums", ITEMS, i -> 0);
        Kernel add = job.device()
                .compile(Source.of("add.cl", ADD_CL), Source.of("add.ptx", addPtx("8.0", 75)))
                .kernel("add")
                .over(ITEMS);
        job.loop(STEPS, step -> add.with(sums, step).launch());
        job.output("sums").write(sums);
    }

    @ParameterizedTest
    @EnumSource
    void exceptionsThatAreTurnedOnDoNotBypassTheFaultPolicy(Api api) throws Exception {
        var client = app("adds", api);
        card.inject("full");
        isPostponed(client.start(), 60, "Not enough free GPU memory.*");
        card.heal("full");
        working(client);
        card.inject("lost");
        isPostponed(client, 60, "The GPU was lost: .*");
        card.heal("lost");
        finish(client);
    }
}
