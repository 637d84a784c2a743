package dev.baton.runtime.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Job;
import dev.baton.Kernel;
import dev.baton.Source;
import dev.baton.testkit.Exit;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/**
 * Jobs in flight outlive an upgrade, so every later Baton must resume from this file. Never make it again. It names the
 * app by a digest of its command line, so this class and its app keep their names too.
 */
class StoredCheckpointIT extends AppHarness {
    static void stored(Job job) {
        var cells = job.state().version("1").ints("cells", 4, i -> i);
        double[] host = job.state().host("host", new double[2]);
        StringBuilder own = new StringBuilder();
        job.state().bytes("own", out -> out.writeUTF(own.toString()), in -> own.append(in.readUTF()));
        var rows = job.state().appended("rows");
        job.input("in");
        Kernel twice = job.device()
                .compile(Source.of("twice.cl", "kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }"))
                .kernel("twice")
                .over(4)
                .with(cells);
        job.loop(5, step -> {
            twice.launch();
            host[(int) step % 2] += 0.5;
            own.append(step);
            rows.append(step + ";");
        });
        job.output("result").write(Arrays.toString(cells.read()) + Arrays.toString(host) + own);
    }

    @Test
    void formatOneResumes() throws IOException {
        var client = run("stored");
        client.input("in", "input");
        Files.writeString(client.slot().resolve("rows"), "0;1;2;3");
        try (InputStream stored = getClass().getResourceAsStream("format-1.checkpoint")) {
            Path folder = Files.createDirectories(client.slot().resolve("baton_state/app"));
            Files.copy(stored, folder.resolve("checkpoint-0000000001"));
        }
        ends(client.start(), Exit.Verdict.SUCCESS, "resuming at step 3");
        assertThat(client.read("result")).isEqualTo("[0, 32, 64, 96][1.5, 1.0]01234");
        assertThat(client.read("rows")).isEqualTo("0;1;2;3;4;");
    }
}
