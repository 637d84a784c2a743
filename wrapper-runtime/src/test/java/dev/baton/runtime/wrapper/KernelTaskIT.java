package dev.baton.runtime.wrapper;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.Exit.Verdict;
import dev.baton.testkit.Place;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code <kernel_task>} in the built wrapper, on PoCL. */
class KernelTaskIT extends WrapperHarness {
    /** A launch that does nothing but take about a millisecond, so that a task can be stopped midway. */
    static final String SPIN = """
            <buffer name="waste" type="uint" count="1" scratch="1"/><launch kernel="spin" global="1" args="waste"/>""";

    static final String SPIN_SOURCE = """
            kernel void spin(global uint *waste) {
                uint value = waste[0];
                for (uint i = 0; i < 1000000; i++) value = value * value + i;
                waste[0] = value;
            }
            """;

    private static final String SOURCE = SPIN_SOURCE + """
            kernel void seed(global int *cells, int value) { cells[get_global_id(0)] += value; }
            kernel void stage(global int *spare, global const int *cells, long step) {
                spare[get_global_id(0)] = cells[get_global_id(0)] + (int) step;
            }
            kernel void scale(global int *cells, global const int *from, int factor) {
                cells[get_global_id(0)] = from[get_global_id(0)] * factor;
            }
            """;

    /** Each cell becomes (input + 100 + 0 + 1 + ... + steps - 1) * -1. */
    private static final String TASK = """
            <kernel_task>
              <source>k.cl</source>
              <buffer name="cells" type="int" count="2" input="in" output="out"/>
              <buffer name="spare" type="int" count="2" scratch="1"/>
              <steps>4</steps>
              <setup><launch kernel="seed" global="2" args="cells 100"/></setup>
              <launch kernel="stage" global="2" args="spare cells $STEP"/>
              <launch kernel="scale" global="2" local="2" args="cells spare 1"/>
              <finish><launch kernel="scale" global="2" args="cells cells -1"/></finish>
            </kernel_task>""";

    /** One for all tests, as the kernels are the same. */
    @TempDir
    static Path driverCache;

    private Path out;

    @BeforeEach
    void addFiles() throws IOException {
        client.moveTo(Place.pocl("basic")).environment("POCL_CACHE_DIR", driverCache.toString());
        client.input("k.cl", SOURCE);
        client.input("in", ints(1, 2));
        out = client.output("out");
    }

    private static byte[] ints(int... values) {
        ByteBuffer bytes = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asIntBuffer().put(values);
        return bytes.array();
    }

    /** What {@code numpy.save} writes for two elements. */
    private static byte[] numpy(String type, int... values) {
        String header = "\u0093NUMPY\1\0v\0%-117s\n"
                .formatted("{'descr': '" + type + "', 'fortran_order': False, 'shape': (2,), }");
        return (header + new String(ints(values), ISO_8859_1)).getBytes(ISO_8859_1);
    }

    @Test
    void runsInItsTurnAmongProcessTasksWithSetupScratchAndFinish() throws IOException {
        job(
                        task("printf '\\7\\0\\0\\0\\10\\0\\0\\0' >made"),
                        TASK.replace("\"in\"", "\"made\""),
                        task("cp ../../projects/test/0_out copy"))
                .start()
                .awaitSuccess();
        assertThat(file("copy")).hasBinaryContent(ints(-113, -114));
    }

    @Test
    void readsAndWritesNumPyFiles() throws IOException {
        client.input("in.npy", numpy("<i4", 1, 2));
        Path result = client.output("out.npy");
        job(TASK.replace("\"in\"", "\"in.npy\"").replace("\"out\"", "\"out.npy\""))
                .start()
                .awaitSuccess();
        assertThat(result).hasBinaryContent(numpy("<i4", -107, -108));
    }

    @Test
    void parametersSizeTheWorkOfSeveralProgramsAndAnotherValueStartsOver() throws IOException {
        client.input("sum.cl", """
                kernel void add(global int *cells, local int *tile, int step, uchar more, float gain) {
                    tile[get_local_id(0)] = cells[get_global_id(0)];
                    barrier(CLK_LOCAL_MEM_FENCE);
                    cells[get_global_id(0)] = tile[1 - get_local_id(0)] + step + (int) (more * gain) + BIAS;
                }""");
        job("""
                <kernel_task>
                  <param name="steps" default="4"/><param name="gain" type="float"/><param name="bias" type="int"/>
                  <source>k.cl</source>
                  <program name="sum"><source>sum.cl</source><build_options>-DBIAS=$bias</build_options></program>
                  <buffer name="cells" type="int" input="in" output="out"/>
                  <local name="tile" type="int" count="$(cells.count)"/>
                  <steps>$steps</steps>
                  <launch program="sum" kernel="add" global="$(cells.count)" local="2" args="cells tile $STEP $(STEP % 2 * 200) $gain"/>
                  <finish><launch kernel="seed" global="1" args="cells $(1000 * STEP)"/></finish>
                """ + SPIN + "</kernel_task>");
        client.start("--gain", "0.5", "--bias", "7", "--steps", "100000").awaitProgress(1e-6);
        quit();
        client.start("--gain", "0.5", "--bias=-2", "--steps", "3").awaitSuccess();
        assertThat(client.log()).contains("starting over");
        assertThat(out).hasBinaryContent(ints(2 + 97 + 3000, 1 + 97));
    }

    @Test
    void aTaskStopsWhenABufferSaysSoAlsoAfterARestart() throws IOException {
        client.input("count.cl", """
                typedef struct { char small; int2 pair; long limit; } Rule;
                kernel void count(global const int *from, global int *to, global int *unused, Rule rule, float4 gain) {
                    int i = get_global_id(0) - 10;
                    if (i < 2 && !unused) to[i] = from[i] + rule.small + rule.pair.y * (int) gain.w;
                }
                kernel void test(global const int *cells, global uchar *done, Rule rule) { *done = cells[0] > rule.limit; }""");
        job("""
                <kernel_task><source>k.cl</source><program name="c"><source>count.cl</source></program>
                  <buffer name="cells" type="int" input="in" output="out"/>
                  <buffer name="next" type="int" count="$(cells.count)" scratch="1"/>
                  <buffer name="done" type="uchar" count="1"/>
                  <steps>1e7</steps><stop_when buffer="done" every="7"/>
                  <launch program="c" kernel="count" global="2" local="8" round_up="1" offset="10"
                      args="cells next NULL {char(1), int2($STEP, 3) 0L} float4(2)"/>
                  <swap buffers="cells next"/>
                  <launch program="c" kernel="test" global="1" args="cells done {char(0) int2(0) 7000L}"/>
                  <finish><launch kernel="seed" global="1" args="cells $(100 * STEP)"/></finish>
                """ + SPIN + "</kernel_task>").start().awaitProgress(1e-6);
        quit();
        client.start().awaitSuccess();
        // The flag is set in the 1,000th step, and read after the 1,001st.
        assertThat(out).hasBinaryContent(ints(1 + 7007 + 100_100, 2 + 7007));
        assertThat(client.log()).contains("resuming", "done is set after 1001 steps");
    }

    @Test
    void aSearchUpToTheLastNumberGivesEachHitOnceThoughTheyOverflow() throws IOException {
        client.input("find.cl", """
                kernel void find(ulong from, uchar count, global long *found, global uint *counter, uint room, global int *cells) {
                    ulong n = from + get_global_id(0);
                    if (get_global_id(0) >= count || (n < -600UL && n % 1000 != 0)) return;
                    uint at = atomic_inc(counter);
                    if (at < room) { found[2 * at] = n; found[2 * at + 1] = n % 2; }
                    atomic_inc(cells);
                }""");
        Path hits = client.output("hits.txt");
        job("""
                <kernel_task><source>k.cl</source><program name="f"><source>find.cl</source></program>
                  <buffer name="cells" type="int" input="in" output="out"/>
                  <hits name="found" type="long" width="2" capacity="20" output="hits.txt"/>
                  <setup><launch kernel="seed" global="2" args="cells 10000"/></setup>
                  <range first="$(0xFFFFFFFFFFFFFFFF - 4999)" count="5000"/>
                  <launch program="f" kernel="find" global="$COUNT" local="16" round_up="1"
                      args="$FROM $COUNT found found.counter found.capacity cells"/>
                </kernel_task>""").start();
        while (client.awaitExit().verdict() == Verdict.RESTART
                || client.awaitExit().verdict() == Verdict.POSTPONED) {
            client.start();
        }
        client.awaitSuccess();
        List<String> expected = LongStream.range(-5000, 0)
                .filter(n -> n >= -600 || Long.remainderUnsigned(n, 1000) == 0)
                .mapToObj(n -> n + " " + (n & 1))
                .toList();
        assertThat(Files.readAllLines(hits)).isEqualTo(expected);
        assertThat(out).hasBinaryContent(ints(10_001 + expected.size(), 10_002));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    k.cl          | broken.cl       | undeclared identifier 'oops'
                    k.cl          | absent.cl       | absent.cl is missing
                    "in"          | "absent"        | the input file absent is missing
                    "in"          | "short"         | line 4: short, the input of the buffer cells, has 4 bytes of data, but 2 of int need 8
                    "in"          | "float.npy"     | holds NumPy's <f4, but int needs <i4
                    "seed"        | "sow"           | has no kernel named sow
                    cells 100     | cells 0.5f      | line 7: argument 2 of the kernel seed(global int* cells, int value) must be int value, not float
                    spare 1"      | spare $(STEP * 1e9)" | line 9: argument 3 of the kernel scale (int) must be a whole number from -2147483648 to 2147483647, but $(STEP * 1e9) is 3000000000, with STEP = 3
                    cells 100     | cells           | takes 2 arguments, not 1
                    cells 100     | 100 cells       | must be global int* cells, not int
                    "spare" type="int" | "spare" type="float" | must be global int* spare, not global float*
                    """)
    void aMistakeFailsWithItsCause(String right, String wrong, String cause) throws IOException {
        write("broken.cl", SOURCE + "kernel void bad() { oops; }");
        write("short", "1234");
        Files.write(file("float.npy"), numpy("<f4", 1, 2));
        job(TASK.replace(right, wrong)).start();
        fails(195, cause);
        assertThat(client.log()).doesNotContain("\tat ");
        assertThat(out).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"'', 1, resuming", "<device_bound/>, 0, resuming", "<device_bound/>, 1, starting over"})
    void aStoppedTaskGivesTheSameResultOnEitherGpu(String bound, int gpu, String decision) throws IOException {
        int steps = 2000;
        job(TASK.replace("<steps>4", bound + SPIN + "<steps>" + steps))
                .moveTo(TwoGpus.DIFFERENT.gpu(0))
                .start()
                .awaitProgress(1e-6);
        quit();
        client.moveTo(TwoGpus.DIFFERENT.gpu(gpu)).start().awaitSuccess();
        int sum = 100 + steps / 2 * (steps - 1);
        assertThat(out).hasBinaryContent(ints(-sum - 1, -sum - 2));
        assertThat(client.log()).containsPattern("restart: .*Kestrel.*" + decision);
    }
}
