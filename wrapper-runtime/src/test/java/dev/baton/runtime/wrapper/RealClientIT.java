package dev.baton.runtime.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.checkpoint.CheckpointStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The main job, end to end: the real client moves a job to another GPU and back, and the result is right. */
class RealClientIT {
    private static final int STEPS = 4000;

    private static final String KERNEL = KernelTaskIT.SPIN_SOURCE
            + "kernel void stir(global long *x, long step) { x[0] = (x[0] * 31 + step) % 1000003; }";

    private static final String JOB = """
            <job_desc>
              <kernel_task>
                <source>stir.cl</source>
                <buffer name="x" type="long" count="1" output="mixed"/>
                <steps>%d</steps>
                <launch kernel="stir" global="1" args="x $STEP"/>
                %s
              </kernel_task>
              <task>
                <application>fussy</application>
                <command_line>$GPU_DEVICE_NUM</command_line>
                <stdout_filename>result</stdout_filename>
                <checkpoint_filename>restart</checkpoint_filename>
              </task>
            </job_desc>
            """.formatted(STEPS, KernelTaskIT.SPIN);

    private static final String FUSSY = """
            #!/bin/sh
            [ -e restart ] && exit 1
            echo GPU $1: $(od -An -td8 mixed)
            [ $1 = 0 ] && exit
            echo saved >restart
            exec sleep 300
            """;

    private static long expected() {
        long value = 0;
        for (int step = 0; step < STEPS; step++) {
            value = (value * 31 + step) % 1000003;
        }
        return value;
    }

    @Test
    void aKernelTaskResumesOnTheOtherGpuAndAFussyProgramStartsOver(@TempDir Path data) throws IOException {
        String main = "#!/bin/sh\nexec '" + WrapperHarness.WRAPPER + "' \"$@\"\n";
        try (var client =
                new RealClient(data, Map.of("main", main, "job.xml", JOB, "stir.cl", KERNEL, "fussy", FUSSY))) {
            var checkpoints = new CheckpointStore(data.resolve("slots/0/baton_state/task-1"));
            client.startOn(0);
            client.await("a checkpoint", () -> hasAny(checkpoints));
            client.stopMidway();

            client.startOn(1);
            client.await("slots/0/restart", "saved");
            client.await("slots/0/boinc_task_state.xml", "<fraction_done>0.5");
            client.stop();

            client.startOn(0);
            client.await("client.log", "Computation for task job finished");
            client.stop();

            assertThat(client.read("client_state.xml"))
                    .contains("<exit_status>0</exit_status>", "<state>5</state>")
                    .containsPattern("<final_cpu_time>(?!0\\.0)")
                    .containsPattern("restart: Kestrel .* Osprey .*resuming at step [1-9]\\d*, no saved work lost")
                    .containsPattern("restart: .*Kestrel.*; starting over");
            assertThat(client.project.resolve("result")).hasContent("GPU 0: " + expected());
        }
    }

    private static boolean hasAny(CheckpointStore checkpoints) {
        try {
            return !checkpoints.files().isEmpty();
        } catch (IOException notYet) {
            return false;
        }
    }
}
