package dev.baton.runtime.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** A job's files in a slot and a project directory, and what its results must be. */
record Workunit(Path slot, Path project) {
    /** A task that refuses a restart file from another GPU, changes an input, and waits in its first start. */
    private static final String BOUND_TASK = """
            [ -e restart ] || { echo "$1" >restart.new && mv restart.new restart; }
            [ "$(cat restart)" = "$1" ] || exit 1
            grep -q "^$1" data || echo "$1 was here" >>data
            [ -e "$TRACE" ] || { echo 0.4 >progress; : >"$TRACE"; exec sleep 100; }
            cat data >result.dat
            """;

    /** A task that saves as a careful program does, and notes each step where no fault reaches. */
    private static final String COUNTER = """
            n=0
            [ ! -e restart ] || read n <restart
            while [ $n -lt $1 ]; do
                n=$((n + 1)); sleep $2
                echo $n >>"$TRACE"
                echo $n >next && sync next && mv next restart && sync . || exit 1
            done
            echo $n >count.dat
            """;

    /** The file in the project directory behind a logical name. */
    Path behind(String name) {
        return project.resolve("physical_" + name);
    }

    Path link(String name) throws IOException {
        Files.writeString(slot.resolve(name), "<soft_link>" + slot.relativize(behind(name)) + "</soft_link>\n");
        return behind(name);
    }

    /**
     * Unzips, runs two process tasks and a kernel task that updates its input in place, and zips.
     *
     * @param spin how much work a kernel step has
     */
    void setUpMixed(int counts, double countSeconds, int steps, int spin) throws IOException {
        Files.write(link("in.zip"), zip("given/text", "from the zip\n"));
        Files.writeString(link("in"), "from the link\n");
        Files.write(link("x"), new byte[8]);
        link("out");
        link("out.zip");
        Files.writeString(
                link("k.cl"),
                "kernel void f(global uint *x) { for (int i = 0; i < " + spin
                        + "; i++) x[1] = x[1] * x[1] + i; x[0]++; }");
        Files.writeString(slot.resolve("copy"), "cat given/text - >copy.dat && echo copied && echo 0 >>\"$TRACE\"\n");
        Files.writeString(slot.resolve("count"), COUNTER);
        job("""
                <unzip_input><zipfilename>in.zip</zipfilename></unzip_input>
                <task><application>/bin/sh</application><command_line>copy</command_line>
                  <stdin_filename>in</stdin_filename><stdout_filename>out</stdout_filename></task>
                <task><application>/bin/sh</application><command_line>count %d %s</command_line>
                  <checkpoint_filename>restart</checkpoint_filename></task>
                <kernel_task><source>k.cl</source><buffer name="x" type="uint" count="2" input="x" output="x"/>
                  <buffer name="zero" type="uchar" count="1" output="zero.dat"/>
                  <steps>%d</steps><launch kernel="f" global="1" args="x"/></kernel_task>
                """.formatted(counts, countSeconds, steps));
    }

    void checkMixed(int counts, int steps) throws IOException {
        assertThat(unzipped())
                .isEqualTo(Map.of(
                        "copy.dat", "from the zip\nfrom the link\n", "count.dat", counts + "\n", "zero.dat", "\0"));
        assertThat(ByteBuffer.wrap(Files.readAllBytes(behind("x")))
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .getInt())
                .isEqualTo(steps);
        // A program that is run again appends again, as under the stock wrapper.
        assertThat(Files.readString(behind("out"))).matches("(copied\n)+");
        checkNoLitter();
    }

    void setUpBound() throws IOException {
        Files.write(link("in.zip"), zip("data", "given\n"));
        link("out.zip");
        Files.writeString(slot.resolve("bound"), BOUND_TASK);
        job("""
                <unzip_input><zipfilename>in.zip</zipfilename></unzip_input>
                <task><application>/bin/sh</application><command_line>bound $GPU_DEVICE_NUM</command_line>
                  <checkpoint_filename>restart</checkpoint_filename><fraction_done_filename>progress</fraction_done_filename></task>
                """);
    }

    void checkBound(int gpu) throws IOException {
        assertThat(unzipped()).isEqualTo(Map.of("result.dat", "given\n" + gpu + " was here\n"));
        checkNoLitter();
    }

    void setUpLinked() throws IOException {
        Files.writeString(link("x"), "1000");
        link("rows");
        link("maker");
    }

    void checkLinked(int steps, String makerStart) throws IOException {
        String maker = Files.readString(behind("maker"));
        assertThat(maker).startsWith(makerStart);
        assertThat(Files.readString(behind("x"))).isEqualTo(String.valueOf(1000 + steps));
        assertThat(Files.readString(behind("rows")))
                .isEqualTo(IntStream.range(0, steps)
                        .mapToObj(step -> step + " " + maker + "\n")
                        .collect(Collectors.joining()));
        checkNoLitter();
    }

    private void checkNoLitter() {
        assertThat(project).isDirectoryNotContaining("glob:**.baton-new");
    }

    private void job(String tasks) throws IOException {
        Files.writeString(
                link("job.xml"),
                "<job_desc>\n" + tasks
                        + "<zip_output><zipfilename>out.zip</zipfilename><filename>\\.dat$</filename></zip_output></job_desc>\n");
    }

    private static byte[] zip(String name, String text) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(bytes)) {
            zip.putNextEntry(new ZipEntry(name));
            zip.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    private Map<String, String> unzipped() throws IOException {
        Map<String, String> files = new HashMap<>();
        try (var zip = new ZipFile(behind("out.zip").toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                files.put(entry.getName(), new String(zip.getInputStream(entry).readAllBytes(), UTF_8));
            }
        }
        return files;
    }
}
