package dev.baton.runtime.wrapper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.io.Durable;
import dev.baton.tool.rehearsal.Measurements;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code baton rehearse} fails where it has shown nothing, or where a volunteer would lose the job or its work. */
class RehearsalIT {
    private static final String OUT = "<stdout_filename>out</stdout_filename>";

    @TempDir
    Path directory;

    private Path job(String element) throws IOException {
        Path job = Files.createDirectory(directory.resolve("job"));
        Files.writeString(job.resolve("job.xml"), "<job_desc>" + element + "</job_desc>");
        return job;
    }

    private Path scriptJob(String script, String tags) throws IOException {
        Path job = job("<task><application>app</application>" + OUT + tags + "</task>");
        Files.setPosixFilePermissions(
                Files.writeString(job.resolve("app"), "#!/bin/sh\n" + script),
                PosixFilePermissions.fromString("rwxr-xr-x"));
        return job;
    }

    private String rehearse(int status, Path job, String... options) throws Exception {
        List<String> command = new ArrayList<>(
                List.of(WrapperHarness.WRAPPER.resolveSibling("baton").toString(), "rehearse", job.toString()));
        command.addAll(List.of(options));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("POCL_DEVICES", "pthread basic");
        Process process = builder.start();
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (out.contains("The runs are kept in ")) {
            Durable.deleteTree(
                    Path.of(out.replaceFirst("(?s).*The runs are kept in ", "").strip()));
        }
        assertThat(process.waitFor()).as(out).isEqualTo(status);
        return out;
    }

    @Test
    void aJobThatWasNeverInterruptedDoesNotPass() throws Exception {
        // On a slow machine a stop may still catch it, and it has then saved nothing.
        assertThat(rehearse(1, scriptJob("echo result", "")))
                .containsAnyOf("nothing was tested", "lost all its work", "differs")
                .doesNotContain("Identical");
    }

    @Test
    void aJobThatLosesEverythingInTheMoveDoesNotPass() throws Exception {
        String counting = "for n in $(seq 2 2 98); do echo $n% >progress; sleep 0.04; done; echo result";
        assertThat(rehearse(1, scriptJob(counting, "<fraction_done_filename>progress</fraction_done_filename>")))
                .contains("FAILED: the job lost all its work in the move")
                .doesNotContain("Identical");
    }

    @Test
    void theClientsLimitsApply() throws Exception {
        Path job = scriptJob("head -c 200000 /dev/zero; sleep 1.5", "");
        assertThat(rehearse(1, job, "--disk-bound", "1e5")).contains("its rsc_disk_bound is 100000 bytes");
        assertThat(rehearse(1, job, "--swap", "1e8")).contains("its virtual size is");
    }

    @Test
    void anOutputThatDependsOnTheOrderOfThreadsFailsUnlessARuleAllowsIt() throws Exception {
        Path job = job("""
                <kernel_task><source>k.cl</source><steps>1</steps><local name="tile" type="int" count="4"/>
                <buffer name="count" type="int" count="1" output="count"/>
                <buffer name="list" type="int" count="2" output="list"/>
                <buffer name="near" type="float" count="2" output="near.npy"/>
                <buffer name="tiled" type="int" count="16" output="tiled"/>
                <launch kernel="append" global="2" local="1" args="count list near"/>
                <launch kernel="tiles" global="4 4" local="2 2" args="tiled tile"/></kernel_task>""");
        Files.writeString(job.resolve("k.cl"), """
                kernel void append(global int *count, global int *list, global float *near) {
                    int at = atomic_inc(count);
                    list[at] = get_global_id(0);
                    near[at] = 1 + 1e-6f * get_global_id(0);
                }
                kernel void tiles(global int *out, local int *tile) {
                    int at = get_global_id(1) * 4 + get_global_id(0), lane = get_local_id(1) * 2 + get_local_id(0);
                    tile[lane] = at * 100 + get_group_id(1) * 10 + get_group_id(0);
                    barrier(CLK_LOCAL_MEM_FENCE);
                    out[at] = tile[(lane + 1) % 4];
                }""");
        Files.writeString(job.resolve("compare.xml"), "<compare><output name='near.npy' relative='1e-5'/></compare>");
        assertThat(rehearse(1, job))
                .contains("FAILED: list depends on the order of the threads", "when work items run in reverse order")
                .doesNotContain("FAILED: count", "FAILED: near", "FAILED: tiled", "Identical");
    }

    /** It converges at about 1% of its most steps, so the moves must be placed by how far it really gets. */
    @Test
    void aDeviceBoundJobStartsOverInAMoveButKeepsItsWorkThereAndBack() throws Exception {
        Path job = job("""
                <kernel_task><source>k.cl</source><device_bound/><steps>100000</steps>
                <buffer name="done" type="int" count="1"/><stop_when buffer="done" every="50"/>
                <buffer name="sum" type="long" count="1" output="out"/><launch kernel="add" global="1" args="sum done $STEP"/>
                """ + KernelTaskIT.SPIN + "</kernel_task>");
        Files.writeString(
                job.resolve("k.cl"),
                KernelTaskIT.SPIN_SOURCE
                        + "kernel void add(global long *sum, global int *done, long step) { *sum += step; *done = step > 1150; }");
        Path saved = directory.resolve("measured");
        assertThat(rehearse(0, job, "--save", saved.toString()))
                .contains("move, starting over at", "move there and back at", "Identical to the unbroken run: out");
        Measurements measured = Measurements.read(saved);
        assertThat(measured.gpu()).isFalse();
        assertThat(measured.memory()).isGreaterThan(20 << 20);
    }
}
