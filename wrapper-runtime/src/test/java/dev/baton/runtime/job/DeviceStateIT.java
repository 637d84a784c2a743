package dev.baton.runtime.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.BatonException;
import dev.baton.Device;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.Job;
import dev.baton.JobStopped;
import dev.baton.Kernel;
import dev.baton.Message;
import dev.baton.Program;
import dev.baton.Source;
import dev.baton.State;
import dev.baton.testkit.Exit;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** State and kernels on a device. */
class DeviceStateIT extends AppHarness {
    private static final Source ADD = Source.of("add.cl", "kernel void add(global int *a) { a[get_global_id(0)]++; }");

    /** Each kind of state, with values of its own. Large ones span several transfers. */
    private static List<Object> samples() {
        Random random = new Random(1);
        byte[] bytes = new byte[3_000_001];
        random.nextBytes(bytes);
        return List.of(
                bytes,
                new short[] {-1, 2, Short.MIN_VALUE},
                random.ints(300_001).toArray(),
                random.longs(5).toArray(),
                new float[] {Float.NaN, -0f, Float.MIN_VALUE},
                random.doubles(200_000).toArray());
    }

    static void everyKind(Job job) throws IOException {
        State state = job.state();
        List<Object> samples = samples();
        List<Object> hosts = new ArrayList<>();
        List<DeviceArray<Object>> arrays = new ArrayList<>();
        for (Object sample : samples) {
            ElementType<Object> type = ElementType.of(sample);
            int length = Array.getLength(sample);
            hosts.add(state.host("host " + type, type.newArray(length)));
            arrays.add(state.array("device " + type, type, length));
        }
        var made = state.array("made", ElementType.INT, 1, array -> job.log("the initializer ran"));
        var whole = state.longValue("whole", 0);
        var real = state.doubleValue("real", 0);
        var own = new ByteArrayOutputStream();
        state.bytes("own", own::writeTo, in -> in.transferTo(own));
        state.host("empty", new int[0]);
        if (!state.restore()) {
            for (int i = 0; i < samples.size(); i++) {
                System.arraycopy(
                        samples.get(i), 0, hosts.get(i), 0, (int) arrays.get(i).count());
                arrays.get(i).write(0, samples.get(i));
            }
            made.write(0, new int[] {8});
            whole.set(Long.MIN_VALUE);
            real.add(Math.PI);
            own.writeBytes((byte[]) samples.get(0));
            job.checkpoint();
            job.postpone(Duration.ZERO, Message.of("saved"));
        }
        assertThat(Arrays.deepEquals(hosts.toArray(), samples.toArray())).isTrue();
        assertThat(Arrays.deepEquals(arrays.stream().map(DeviceArray::read).toArray(), samples.toArray()))
                .isTrue();
        assertThat(Arrays.equals(own.toByteArray(), (byte[]) samples.get(0))).isTrue();
        assertThat(List.of(made.read()[0], whole.get(), real.get())).isEqualTo(List.of(8, Long.MIN_VALUE, Math.PI));
    }

    @Test
    void everyKindOfStateSurvivesAMove() throws IOException {
        var client = run("everyKind");
        ends(client.start(), Exit.Verdict.POSTPONED, "saved");
        ends(client.moveTo(Place.pocl("pthread")).start(), Exit.Verdict.SUCCESS, "recompiling and resuming");
        assertThat(client.log()).containsOnlyOnce("the initializer ran");
    }

    static void bound(Job job) {
        job.state().deviceBound();
        sum(job);
    }

    @Test
    void deviceBoundStateResumesOnlyOnItsModel() throws IOException {
        var client = run("bound");
        working(client).quit();
        working(client).quit();
        finishSum(client.moveTo(Place.pocl("pthread")));
        assertThat(client.log())
                .containsSubsequence("same model and driver; resuming", "the state is device-bound", "starting over");
    }

    static void kernels(Job job) {
        Device device = job.device();
        Source source = new Source(
                "groups.cl",
                """
                #include "place.h"
                kernel void reverse(global int *a, local int *shared) {
                    shared[get_local_id(0)] = a[PLACE];
                    barrier(CLK_LOCAL_MEM_FENCE);
                    a[PLACE] = FACTOR * shared[get_local_size(0) - 1 - get_local_id(0)];
                }""",
                "-DFACTOR=10",
                "",
                name -> Optional.of(
                        "#define PLACE (get_global_id(0) + 2 * get_global_id(1) + 4 * get_global_id(2))\n"));
        var array = device.copyOf(new int[] {1, 2, 3, 4, 5, 6, 7, 8});
        Program program = device.compile(source);
        Kernel reverse = program.kernel("reverse").over(2, 2, 2).groups(2, 1, 1);
        assertThatThrownBy(() -> reverse.with(array, 1f)).isInstanceOf(BatonException.class);
        reverse.with(array, new Kernel.Local(ElementType.INT, 2)).launch();
        assertThat(array.read()).containsExactly(20, 10, 40, 30, 60, 50, 80, 70);

        int[] raw = new int[8];
        cl_command_queue queue = device.unwrap(cl_command_queue.class);
        CL.clEnqueueReadBuffer(queue, array.unwrap(cl_mem.class), true, 0, 32, Pointer.to(raw), 0, null, null);
        assertThat(raw).isEqualTo(array.read());

        assertThatThrownBy(() -> array.read(1, raw)).isInstanceOf(IndexOutOfBoundsException.class);
        array.close();
        assertThatThrownBy(array::read).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(reverse::launch).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void kernelsHaveLocalMemoryIncludesRawHandlesAndGuards() throws IOException {
        ends(run("kernels").start(), Exit.Verdict.SUCCESS, "groups.cl: compiled");
    }

    static void worksOnAfterTheStop(Job job) {
        var count = job.state().ints("count", 1, i -> 0);
        var rows = job.state().appended("rows");
        Kernel add = job.device().compile(ADD).kernel("add").over(1).with(count);
        if (job.state().restore()) {
            job.finish(Message.of("count " + count.read()[0]));
            return;
        }
        add.launch();
        rows.append("one");
        job.progress(0.5);
        until(() -> !job.poll());
        CompletableFuture.runAsync(add::launch).join();
        rows.append("x".repeat(100_000));
        assertThat(job.poll()).isFalse();
        assertThatThrownBy(job::checkpoint).isInstanceOf(JobStopped.class);
        assertThatThrownBy(() -> job.output("late").write("")).isInstanceOf(JobStopped.class);
        job.finish();
        job.close();
        assertThatThrownBy(add::launch).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> rows.append("")).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void workAfterAStopChangesNothing() throws IOException {
        var client = open("worksOnAfterTheStop");
        assertThat(working(client).quit()).as(client.log()).isEqualTo(new Exit(Exit.Verdict.POSTPONED, 0));
        ends(client.start(), Exit.Verdict.SUCCESS, "count 1");
        assertThat(client.read("rows")).isEqualTo("one");
    }

    static void compilesTogether(Job job) {
        var count = job.state().ints("count", 1, i -> 0);
        job.log("ready: " + job.device().info());
        hold();
        Kernel add = job.device().compile(ADD).kernel("add").over(1).with(count);
        job.loop(5, step -> add.launch());
        job.finish(Message.of("count " + count.read()[0]));
    }

    @Test
    void eightJobsShareOneColdCache() throws IOException {
        List<StandInClient> clients = new ArrayList<>();
        for (int slot = 0; slot < 8; slot++) {
            clients.add(client("run", "compilesTogether", slot).start());
        }
        clients.forEach(client -> client.awaitLog("ready"));
        for (StandInClient client : clients) {
            release(client);
        }
        clients.forEach(client -> ends(client, Exit.Verdict.SUCCESS, "count 5"));
        var ninth = release(client("run", "compilesTogether", 8)).start();
        ends(ninth, Exit.Verdict.SUCCESS, "from the kernel cache");
    }

    static void large(Job job) throws IOException {
        long count = (1L << 28) + (1 << 20);
        var cells = job.state().longs("cells", count, i -> i * 31);
        if (!job.state().restore()) {
            cells.write(count - 1, new long[] {-1});
            job.checkpoint();
            job.postpone(Duration.ZERO, Message.of("saved"));
        }
        long[] part = new long[1 << 20];
        for (long first = 0; first < count; first += part.length) {
            cells.read(first, part);
            for (int i = 0; i < part.length; i++) {
                if (part[i] != (first + i == count - 1 ? -1 : (first + i) * 31)) {
                    throw new AssertionError("element " + (first + i));
                }
            }
        }
    }

    /** Needs 5 GiB of memory, and a device that allows one buffer of over 2 GiB. */
    @Test
    @EnabledIfSystemProperty(named = "baton.large", matches = "true")
    void aBufferOver2GibSurvivesAMove() throws IOException {
        var client = run("large");
        ends(client.start(), Exit.Verdict.POSTPONED, "saved");
        ends(client.moveTo(Place.pocl("pthread")).start(), Exit.Verdict.SUCCESS, "resuming");
    }
}
