package dev.baton.wrapper.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.BatonException;
import dev.baton.wrapper.jobxml.JobReader;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.process.CommandLine;
import dev.baton.wrapper.run.WrapperOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From {@code job.xml}, a command line and the inputs to a task's numbers. */
class PlanTest {
    private static final String JOB = """
            <job_desc><kernel_task>
              <param name="steps" default="20"/>
              <param name="rate" type="float" default="0.5"/>
              <param name="seed" type="ulong"/>
              <source>k.cl</source>
              <build_options>-DSEED=$seed -DRATE=$rate -DW=$(now.shape[1])</build_options>
              <buffer name="now" type="float" input="start.npy" output="end.npy"/>
              <buffer name="raw" type="int" input="raw"/>
              <buffer name="next" type="float" count="$(now.count + raw.count)" scratch="1"/>
              <steps>$steps</steps>
              <launch kernel="k" global="$(now.shape[1]) 4" local="3 2" args="now $rate $(100 / (30 - STEP))"/>
            </kernel_task></job_desc>""";

    @TempDir
    Path directory;

    @BeforeEach
    void writeInputs() throws IOException {
        byte[] header = NumPyHeader.encode("f4", List.of(2L, 3L));
        Files.write(directory.resolve("start.npy"), Arrays.copyOf(header, header.length + 24));
        Files.write(directory.resolve("raw"), new byte[20]);
        Files.write(directory.resolve("odd"), new byte[21]);
        Files.write(directory.resolve("empty"), new byte[0]);
    }

    private static KernelSpec task(String job, String commandLine) {
        KernelSpec task = WrapperOptions.parse(CommandLine.split(commandLine))
                .withParameters(JobReader.parse(job))
                .kernelTasks()
                .get(0);
        KernelTask.checkAhead(task);
        return task;
    }

    private Plan plan(KernelSpec task) {
        return Plan.of(task, name -> Optional.of(directory.resolve(name)));
    }

    @Test
    void countsAndShapesComeFromTheInputs() {
        KernelSpec task = task(JOB.replace("input=\"raw\"", "input=\"raw\" shape=\"1 $(steps / 4)\""), "--seed 1");
        assertThat(task.buffers())
                .map(buffer -> plan(task).sized(buffer).orElseThrow())
                .map(sized -> sized.count() + " " + sized.shape())
                .containsExactly("6 [2, 3]", "5 [1, 5]", "11 [11]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --seed 5                               | -DSEED=5 -DRATE=0.5f -DW=3
            --rate=1e-5 --nthreads 2 --seed=0x10   | -DSEED=16 -DRATE=1.0E-5f -DW=3
            --seed 007 --rate -2 --seed 7          | -DSEED=7 -DRATE=-2.0f -DW=3
            --seed 1.5e3 --rate .25f               | -DSEED=1500 -DRATE=0.25f -DW=3
            --seed 18446744073709551615            | -DSEED=18446744073709551615UL -DRATE=0.5f -DW=3
            """)
    void aBuildOptionGetsOnlyANumber(String commandLine, String options) {
        KernelSpec task = task(JOB, commandLine);
        assertThat(plan(task).options(task.programs().get(0).options())).contains(options);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --steps 3                     | the parameter --seed is missing
            --seed 1 --sead 2             | "--sead", which is not a parameter of this job: it has --steps, --rate, --seed
            --seed 1 2                    | "2", which is not a parameter
            --seed --steps 3              | --seed has no value
            --seed 1 --seed 2             | --seed is given twice
            --seed -1                     | --seed must be a whole number from 0 to 18446744073709551615, not "-1"
            --seed 18446744073709551616   | --seed must be a whole number
            --seed 1e999                  | --seed must be a whole number
            --seed "1 -DEVIL"             | --seed must be a whole number
            --seed 20.000                 | --seed must be a whole number
            --seed 1 --rate 0,5           | --rate must be a number such as 0.2
            --seed 1 --rate NaN           | --rate must be a number
            --seed 1 --rate 1e39          | --rate must be a number
            --seed 1 --rate 1e-50         | --rate must be a number
            --seed 1 --steps -1           | line 10: steps must be a whole number from 0 to 72057594037927935, but $steps is -1
            --seed 1 --steps 1e15         | line 11: $(100 / (30 - STEP)) divides by zero, with STEP = 30
            """)
    void aBadCommandLineFailsBeforeAnyInputIsRead(String commandLine, String cause) {
        assertThatThrownBy(() -> task(JOB, commandLine))
                .isInstanceOf(BatonException.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            now.count + raw.count | now.count - 6     | line 9: count must be a whole number from 1 to 72057594037927935, but $(now.count - 6) is 0, with now.count = 6
            now.count + raw.count | seed * seed       | $(seed * seed) overflows 64 bits, with seed = 4294967296
            now.count + raw.count | now.shape[2]      | there is no now.shape[2]: now has the shape (2, 3)
            now.count + raw.count | next.count        | uses next, which is not a buffer that comes before it
            now.count + raw.count | STEP              | uses STEP, which has a value only in a <launch>
            now.count + raw.count | rate              | uses the float parameter rate where only whole numbers go
            now.count + raw.count | sead              | uses sead, which is not a <param> of this task [steps, rate, seed]
            now.count + raw.count | 2 ^ 3             | needs +, -, *, /, %, <<, >> or ) before "^ 3)"
            now.count + raw.count | 010               | octal
            input="raw"           | input="odd"       | has 21 bytes, which is not a whole number of int
            input="raw"           | input="empty"     | is empty
            output=               | shape="1 6" output= | has the shape (2, 3), not (1, 6)
            scratch=              | shape="3 2" scratch= | the shape (3, 2) of the buffer next makes 6 elements, but the count is 11
            ) 4"                  | ) $(STEP + 2)"    | local must divide global, so the remainder must be 0, but $(STEP + 2) % 2 is 1, with STEP = 1
            ) 4"                  | ) 4               | <kernel_task> holds a tag that cannot be read
            now $rate             | now rate          | write $rate for the parameter
            now $rate             | now int($rate)    | gives the float parameter rate as a int
            now $rate             | now uchar(256)    | not a whole number from 0 to 255
            name="seed"           | name="device"     | is Baton's own
            name="seed"           | name="rate"       | two parameters named rate
            default="20"          | default="0.2"     | the default of the long parameter steps must be a whole number
            k.cl                  | k.ptx             | k.ptx is already compiled
            kernel="k"            | kernel="k" program="p" | there is no program named p
            """)
    void aMistakeInTheTaskIsNamed(String right, String wrong, String cause) {
        assertThatThrownBy(() -> plan(task(JOB.replace(right, wrong), "--seed 4294967296")))
                .isInstanceOf(BatonException.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            count="6400"    | count="6401"              | local must divide global, so the remainder must be 0, but $COUNT % 64 is 1, with COUNT = 1
            count="6400"    | last="$(seed - 1)"        | the range has no numbers: its first is $seed = 5, and its last $(seed - 1) = 4
            count="6400"    | count="0xFFFFFFFFFFFFFFFF" | overflows 64 bits, with seed = 5
            count="6400"    | count="9" last="9"        | needs either last or count
            count="6400"    | count="6400" multiple="3" max="100" | no slice can be a multiple of 192 and at most 100
            $FROM           | $STEP                     | uses STEP, which has a value only in a <launch> of a task with <steps>
            $FROM           | $(FROM * 1e16)            | overflows 64 bits, with FROM = 1845
            $FROM           | {1 $FROM}                 | needs a type for a field of the struct, such as int($FROM)
            $FROM           | {1 2                      | the field "found" is not a number
            $FROM           | float4(1, 2)              | gives 2 numbers to float4
            $FROM           | int2(1, 0.5)              | has "0.5", which is not a whole number
            <range          | <steps>1</steps><range    | cannot have <steps>
            <range          | <setup><launch kernel="k" global="1" args="found"/></setup><range | <setup> cannot use found
            <range          | <buffer name="b" type="int" count="1" output="out"/><range | out is both the output of the hits found and
            <range          | <buffer name="a" type="int" count="1"/><buffer name="b" type="int" count="2"/><swap buffers="a b"/><range | one size, not of 1 and 2
            """)
    void aMistakeInASearchIsNamed(String right, String wrong, String cause) {
        String search = """
                <job_desc><kernel_task><param name="seed"/><source>k.cl</source>
                <hits name="found" type="ulong" output="out"/><range first="$seed" count="6400"/>
                <launch kernel="k" global="$COUNT" local="64" args="$FROM found found.counter $(found.capacity)"/>
                </kernel_task></job_desc>""";
        assertThat(plan(task(search, "--seed 5")).schedule()).hasToString("the numbers from 5 to 6404, in slices");
        assertThatThrownBy(() -> task(search.replace(right, wrong), "--seed 5"))
                .isInstanceOf(BatonException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void onlyAnotherValueMakesAnotherTask() {
        String digest = task(JOB, "--seed 16").digest();
        assertThat(task(JOB, "--rate 5e-1 --seed=0x10 --nthreads 4").digest()).isEqualTo(digest);
        assertThat(task(JOB, "--seed 17").digest()).isNotEqualTo(digest);
        assertThat(task(JOB, "--seed 16 --rate 0.50001").digest()).isNotEqualTo(digest);
    }
}
