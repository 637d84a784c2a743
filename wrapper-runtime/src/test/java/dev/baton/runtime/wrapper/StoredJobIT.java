package dev.baton.runtime.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.io.Durable;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Slots in which release 0.1.0 was stopped: a first task, one that refuses another GPU's restart file, and a kernel
 * task. The job began on GPU 0. It then started over on GPU 1, was killed in that, and went on to the kernel.
 */
class StoredJobIT extends WrapperHarness {
    @ParameterizedTest
    @CsvSource({
        "in-process-task, 0, first/began on 0/resumed on 0, no saved work lost",
        "in-process-task, 1, first/began on 1, starting over",
        "starting-over, 0, first/began on 0, started /bin/sh (fussy.sh 0)",
        "in-kernel-task, 0, first/began on 1, resuming at step 5"
    })
    void aJobThatTheFirstReleaseStoppedGoesOn(String stored, int gpu, String steps, String logged) throws Exception {
        for (String part : List.of("job", stored)) {
            Durable.copyTree(Path.of(getClass().getResource("format-1/" + part).toURI()), client.slot());
        }
        signal("../../go")
                .set("wu_name", "stored")
                .moveTo(TwoGpus.DIFFERENT.gpu(gpu))
                .start()
                .awaitSuccess();
        assertThat(lines("log")).containsExactly(steps.split("/"));
        assertThat(file("sum")).hasBinaryContent(new byte[] {45, 0, 0, 0, 0, 0, 0, 0});
        assertThat(client.log()).contains(logged).doesNotContain("echo first");
    }
}
