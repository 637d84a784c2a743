package dev.baton.runtime.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.baton.Api;
import dev.baton.Device;
import dev.baton.ElementType;
import dev.baton.Hits;
import dev.baton.Job;
import dev.baton.Kernel;
import dev.baton.Phase;
import dev.baton.Program;
import dev.baton.Source;
import dev.baton.testkit.Exit;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Searches, and tuning that follows the device. */
class HitsIT extends CardHarness {
    private static final long LAST = 3_000_000;
    private static final long BURST = 2_000_000;
    private static final int ROOM = 64;

    /** Finds each multiple of 9,973, and every number of a burst. It counts them in an array that is part of the state. */
    private static final String FIND = """
            kernel void find(ulong from, uint burst, global ulong *hits, global uint *counts) {
                ulong number = from + get_global_id(0);
                if (number %% 9973 == 0 || number - %d < burst) {
                    uint at = atomic_inc(&counts[2]);
                    if (at < ROOM) hits[at] = number;
                    atomic_inc(&counts[0]);
                }
            }""".formatted(BURST);

    private static IntSupplier total;
    private static Hits<long[]> hits;

    private static Kernel finder(Job job, int room, int burst) {
        var counts = job.state().padded("counts", ElementType.INT, 3, 3 + setting("PADDING"), array -> {});
        hits = job.state().hits("hits", ElementType.LONG, room).countedIn(counts.slice(2, 1));
        hits.lines(hit -> hit[0] == 0 ? "" : "hit " + hit[0]);
        job.state().check(() -> counts.read()[2] == 0);
        Source source = Source.of("find.cl", FIND);
        for (int trial = 0; trial < setting("PADDING"); trial++) {
            job.device().compile(source.tuning("-DROOM=" + room + " -DTRIAL=" + trial));
        }
        Kernel find = job.device()
                .compile(source.tuning("-DROOM=" + (setting("UNGUARDED") > 0 ? 2 * room : room)))
                .kernel("find");
        // A trial launch, whose hit does not count.
        find.over(1).with(9973L, burst, hits.values(), counts).time();
        counts.slice(0, 1).fill(0);
        total = () -> counts.read()[0];
        return find.groups(1);
    }

    private static int setting(String name) {
        return Integer.parseInt(System.getenv().getOrDefault(name, "0"));
    }

    private static String expected(int burst) {
        return LongStream.rangeClosed(1, LAST)
                .filter(number -> number % 9973 == 0 || (number >= BURST && number < BURST + burst))
                .mapToObj(number -> "hit " + number + "\n")
                .collect(Collectors.joining());
    }

    static void search(Job job) {
        Kernel find = finder(job, ROOM + setting("PADDING"), 1000);
        Phase.Slice slice = (from, count) -> {
            find.over(count).set(0, from).launch();
            if (setting("READ") > 0) {
                hits.read();
            }
        };
        job.loop(
                Phase.range(0, LAST, slice)
                        .multipleOf(Math.max(1, setting("MULTIPLE")))
                        .atMost(setting("MOST")),
                Phase.steps(
                        1,
                        step -> assertThat(hits.read())
                                .hasSize(total.getAsInt())
                                .isSorted()));
        assertThatThrownBy(() -> job.output("hits")).hasMessageContaining("would both be written");
        job.output("total").write("" + total.getAsInt());
    }

    @Test
    void hitsAreThereOnceOverOverflowsKillsAndOtherTuning() throws Exception {
        var client = app("search", Api.OPENCL).environment("MOST", "1000");
        working(client).kill();
        client.environment("CARD_KERNEL_MICROS", "").environment("POCL_DEVICES", "pthread");
        client.environment("MOST", "100000").environment("MULTIPLE", "30").environment("PADDING", "1");
        client.start().awaitSuccess();
        assertThat(client.read("hits")).isEqualTo(expected(1000));
        assertThat(client.read("total"))
                .as("other state goes back with the hits")
                .isEqualTo("" + (expected(1000).lines().count() + 1));
        assertThat(client.log())
                .contains("recompiling and resuming", "hits has room for 65 hits at once, and got")
                .doesNotContain("starting over");
    }

    @Test
    void tooManyHitsInTheSmallestSliceFailTheJob() throws Exception {
        var client = app("search", Api.OPENCL)
                .environment("MOST", "500")
                .environment("MULTIPLE", "500")
                .start();
        assertThat(client.awaitExit().verdict()).isEqualTo(Exit.Verdict.ERROR);
        assertThat(client.log())
                .contains(
                        "hits has room for 64 hits at once, and got 500 in the smallest slice, of 500 from 2000000: raise its capacity");
        assertThat(client.slot().resolve("hits")).doesNotExist();
    }

    @Test
    void hitsCannotBeReadInThePhaseThatFindsThem() throws Exception {
        var client = app("search", Api.OPENCL)
                .environment("MOST", "1000")
                .environment("READ", "1")
                .start();
        assertThat(client.awaitExit().verdict()).isEqualTo(Exit.Verdict.ERROR);
        assertThat(client.log()).contains("the hits hits were read in a phase that finds some");
    }

    @Test
    void aKernelThatOverrunsTheArrayFailsTheJob() throws Exception {
        var client = app("search", Api.OPENCL)
                .environment("MOST", "100000")
                .environment("MULTIPLE", "1000")
                .environment("UNGUARDED", "1")
                .start();
        assertThat(client.awaitExit().verdict()).isEqualTo(Exit.Verdict.ERROR);
        assertThat(client.log()).contains("The kernel wrote past the end of the array");
    }

    static void polls(Job job) {
        Kernel find = finder(job, ROOM, 10).over(10_000);
        var next = job.state().longValue("next", 1);
        job.state().restore();
        for (; next.get() < LAST; next.add(10_000)) {
            if (!job.poll()) {
                return;
            }
            find.set(0, next.get()).launch();
        }
    }

    @Test
    void anAppThatPollsGetsItsHitsToo() throws Exception {
        var client = app("polls", Api.OPENCL)
                .environment("CARD_KERNEL_MICROS", "20000")
                .set("checkpoint_period", 0.2);
        client.start().awaitCheckpoint().awaitCheckpoint().quit();
        client.environment("CARD_KERNEL_MICROS", "").start().awaitSuccess();
        assertThat(client.log()).contains("resuming");
        assertThat(client.read("hits")).isEqualTo(expected(10));
    }

    static void needs(Job job) {
        Device device = job.device();
        Program program = device.compile(Source.of("k.cl", "kernel void k(local char *room) { room[0] = 1; }"));
        Kernel kernel = program.kernel("k").over(1 << 20).with(new Kernel.Local(ElementType.BYTE, 1));
        device.require(true, "nothing");
        List<ThrowingCallable> needs = List.of(
                () -> device.require(device.limits().memory() >= 16L << 30, "16 GiB of memory"),
                () -> kernel.groups(1 << 20).launch(),
                () -> kernel.set(0, new Kernel.Local(ElementType.BYTE, 1 << 30)).launch(),
                () -> device.compile(
                        Source.of("h.cl", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void h(half x) {}")));
        needs.forEach(need -> job.log(String.valueOf(catchThrowable(need))));
    }

    @Test
    void whatTheCardLacksIsNamed() throws Exception {
        var client = app("needs", Api.OPENCL).start();
        fails(
                client,
                "This task needs 16 GiB of memory, which basic",
                "This task needs work-groups of 1048576 for the kernel k, and basic",
                "This task needs 1073741824 bytes of local memory for the kernel k",
                "This task needs the OpenCL extension cl_khr_fp16");
    }
}
