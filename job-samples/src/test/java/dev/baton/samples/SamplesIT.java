package dev.baton.samples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.checkpoint.CheckpointStore;
import dev.baton.engine.io.Durable;
import java.io.BufferedReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SamplesIT {
    @TempDir
    Path directory;

    /** Runs a job until its progress bar moves, and stops it with TERM. */
    private void stopMidway(Path job, String device) throws Exception {
        Process process =
                Tool.command(directory, "run", job, "--device", device).start();
        BufferedReader lines = process.errorReader();
        String line = lines.readLine();
        while (line != null && !line.startsWith("[")) {
            line = lines.readLine();
        }
        process.toHandle().destroy();
        assertThat(lines.lines().toList()).contains("run the same command again to resume");
        assertThat(process.waitFor()).isEqualTo(75);
    }

    /** The same arithmetic as the kernels, in Java. */
    private static int[] plate(int steps) {
        int[] now = new int[256 * 256];
        Arrays.setAll(now, i -> Math.hypot(i % 256 - 128, i / 256 - 128) < 40 ? 1 << 28 : 0);
        int[] next = new int[now.length];
        for (int half = 0; half < 2 * steps; half++) {
            for (int i = 0; i < now.length; i++) {
                int row = i & ~255;
                int here = now[i];
                next[i] = here
                        + (now[row | ((i - 1) & 255)] - here) / 8
                        + (now[row | ((i + 1) & 255)] - here) / 8
                        + (now[(i - 256) & 65535] - here) / 8
                        + (now[(i + 256) & 65535] - here) / 8;
            }
            System.arraycopy(next, 0, now, 0, now.length);
        }
        return now;
    }

    @Test
    void heatMovesToAnotherDeviceAndIsRight() throws Exception {
        Path job = Tool.sample("heat-diffusion", directory, 4000);
        stopMidway(job, "0");

        var inspection =
                Tool.run(directory, "inspect", job, "--json").succeeded().json();
        long step = inspection.at("/checkpoints/0/step").asLong();
        assertThat(step).isBetween(1L, 3999L);
        assertThat(inspection.get("restarts").findValuesAsText("action"))
                .contains("resume at step " + step, "recompile and resume at step " + step);

        assertThat(Tool.run(directory, "run", job, "--device", 1).succeeded().err())
                .contains("recompiling and resuming at step " + step);
        ByteBuffer file =
                ByteBuffer.wrap(Files.readAllBytes(job.resolve("plate.npy"))).order(ByteOrder.LITTLE_ENDIAN);
        int[] found = new int[256 * 256];
        file.position(128).asIntBuffer().get(found);
        assertThat(found).isEqualTo(plate(4000));
    }

    @Test
    void theSeedSearchFindsWhatJavaFinds() throws Exception {
        Path job = Tool.sample("seed-search", directory);
        Tool.run(directory, "run", job, "--", "--first", 1_000_003, "--count", 3_000_001, "--zeros", 3)
                .succeeded();
        List<String> expected = LongStream.rangeClosed(1_000_003, 4_000_003)
                .filter(seed -> {
                    Random random = new Random(seed);
                    return random.nextInt(16) + random.nextInt(16) + random.nextInt(16) == 0;
                })
                .mapToObj(Long::toString)
                .toList();
        assertThat(Files.readAllLines(job.resolve("seeds.txt"))).isNotEmpty().isEqualTo(expected);
    }

    @Test
    void inspectNamesADamagedCheckpoint() throws Exception {
        Path job = Tool.sample("heat-diffusion", directory, 4000);
        stopMidway(job, "0");
        Path checkpoint =
                new CheckpointStore(job.resolve("baton_state/task-1")).files().get(0);
        byte[] bytes = Files.readAllBytes(checkpoint);
        bytes[bytes.length - 1] ^= 1;
        Files.write(checkpoint, bytes);
        assertThat(Tool.run(directory, "inspect", job).succeeded().out())
                .contains("damaged: its data fails its checksum", "start over");
        assertThat(checkpoint).hasBinaryContent(bytes);
    }

    @Test
    void twoTasksResumeAndFinishOnce() throws Exception {
        Path job = Tool.sample("two-tasks", directory);
        stopMidway(job, "-1");
        Tool.run(directory, "run", job).succeeded();
        assertThat(Tool.run(directory, "run", job).succeeded().err()).contains("--again");
        assertThat(job.resolve("result.txt")).hasContent("The first 60 squares sum to 73810.");
    }

    @Test
    void aLinkedAppRunsFromItsJarAndResumes() throws Exception {
        Path jar = Tool.jarOf(GatedSum.class, directory);
        Object[] run = {"run", "--jar", jar, "--main-class", GatedSum.class.getName(), "--", "--seed", "a b"};
        ProcessBuilder command = Tool.command(directory, run);
        Process process = command.start();
        Path beat = directory.resolve("app.beat");
        while (process.isAlive() && !Files.exists(beat)) {
            Thread.sleep(10);
        }
        process.toHandle().destroy();
        assertThat(process.errorReader().lines().toList()).contains("run the same command again to resume");
        assertThat(process.waitFor()).isEqualTo(75);

        Files.createFile(directory.resolve("app.go"));
        assertThat(Tool.run(command).succeeded().err()).contains("resuming").doesNotContain("baton progress");
        assertThat(directory.resolve("sum.txt")).hasContent("199990000 --seed|a b");
    }

    @Test
    void theWrappedGpuAppStartsOverOnAnotherDevice() throws Exception {
        Path job = Tool.sample("wrapped-gpu-app", directory);
        Tool.run(new ProcessBuilder("cc", "-O2", "-o", "collatz", "collatz.c", "-lOpenCL").directory(job.toFile()))
                .succeeded();
        stopMidway(job, "0");
        assertThat(Tool.run(directory, "run", job, "--device", 1).succeeded().err())
                .contains("starting over");
        assertThat(job.resolve("stderr.txt")).content().contains("cannot use a restart file on a different device");
        // The sequence from 35,655.
        assertThat(job.resolve("result.txt")).hasContent("323 steps");
    }

    @ParameterizedTest
    @CsvSource({"heat-diffusion, plate.npy", "two-tasks, result.txt"})
    void aRehearsalPassesTheGoodSamples(String name, String output) throws Exception {
        var report = Tool.run(directory, "rehearse", Tool.sample(name, directory, 2500), "--json")
                .succeeded()
                .json();
        assertThat(report.at("/findings/outputs").has(output)).isTrue();
        assertThat(report.at("/findings/events").findValuesAsText("action")).contains("suspend", "move");
        assertThat(report.get("rscMemoryBound").asLong()).isGreaterThan(20 << 20);
    }

    @Test
    void aRehearsalCatchesDoubledOutput() throws Exception {
        Tool rehearsal = Tool.run(directory, "rehearse", Tool.sample("broken-doubles-output", directory));
        assertThat(rehearsal.status()).isEqualTo(1);
        assertThat(rehearsal.out()).contains("FAILED: rows.txt differs after the interrupted run");
        Durable.deleteTree(Path.of(
                rehearsal.out().replaceFirst("(?s).*The runs are kept in ", "").strip()));
    }

    @Test
    void aRehearsalCatchesAKernelThatReliesOnScratch() throws Exception {
        Path job = Files.createDirectory(directory.resolve("job"));
        Files.writeString(
                job.resolve("k.cl"), "kernel void k(global int *kept, global int *scratch) { *kept += ++*scratch; }");
        Files.writeString(job.resolve("job.xml"), """
                <job_desc><kernel_task><source>k.cl</source><steps>5</steps>
                <buffer name="kept" type="int" count="1" output="out"/><buffer name="s" type="int" count="1" scratch="1"/>
                <launch kernel="k" global="1" args="kept s"/></kernel_task></job_desc>""");
        Tool rehearsal = Tool.run(directory, "rehearse", job);
        assertThat(rehearsal.out()).contains("FAILED: out differs");
        Durable.deleteTree(Path.of(
                rehearsal.out().replaceFirst("(?s).*The runs are kept in ", "").strip()));
    }
}
