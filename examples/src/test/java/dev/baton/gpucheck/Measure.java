package dev.baton.gpucheck;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.Baton;
import dev.baton.Job;
import dev.baton.JobStopped;
import dev.baton.Source;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A linked app that times the N-body example's kernels. Arguments: what to time, the number of bodies, the seconds.
 *
 * <ul>
 *   <li>{@code launch}: a kernel with next to no work.
 *   <li>{@code blocking}: the same with {@code clFinish} after each launch, as a simple OpenCL app has.
 *   <li>{@code read}: the same with a read after each launch.
 *   <li>{@code work}: the example's step.
 *   <li>{@code pause}: how long a checkpoint holds the loop up.
 * </ul>
 */
public final class Measure {
    private static final String RESULT = "measured";

    /** The time of one step or pause, and the share of a core that the process used meanwhile. */
    record Result(double seconds, double cpuShare) {
        static Result parse(String text) {
            String[] words = text.strip().split(" ");
            return new Result(Double.parseDouble(words[0]), Double.parseDouble(words[1]));
        }
    }

    private Measure() {}

    static StandInClient client(Path directory, Place place, String what, int bodies, int seconds) throws IOException {
        return StandInClient.forApp(
                        Files.createTempDirectory(directory, what), Measure.class, what, "" + bodies, "" + seconds)
                .set("checkpoint_period", what.equals("pause") ? 1 : 1e6)
                .set("ncpus", Runtime.getRuntime().availableProcessors())
                .moveTo(place);
    }

    static Result run(Path directory, Place place, String what, int bodies, int seconds) throws IOException {
        try (var client = client(directory, place, what, bodies, seconds)) {
            return Result.parse(client.start().awaitSuccess().read(RESULT));
        }
    }

    /** What one of the C hosts prints. */
    static String output(ProcessBuilder host) throws IOException {
        Process process = host.start();
        try {
            if (!process.onExit()
                            .completeOnTimeout(process, 2, TimeUnit.MINUTES)
                            .join()
                            .isAlive()
                    && process.exitValue() == 0) {
                return new String(process.getInputStream().readAllBytes(), UTF_8);
            }
            throw new IOException(host.command()
                    + (process.isAlive()
                            ? " did not finish"
                            : " failed: " + new String(process.getErrorStream().readAllBytes(), UTF_8)));
        } finally {
            process.destroyForcibly();
        }
    }

    public static void main(String[] args) {
        Baton.run(args, job -> {
            String what = args[0];
            int count = Integer.parseInt(args[1]);
            double seconds = Double.parseDouble(args[2]);
            var bodies = job.state().floats("bodies", 4L * count, index -> index % 1000 / 1000.0);
            var program = job.device().compile(Source.resource("dev/baton/examples/nbody.cl"));
            var kick = program.kernel("kick").over(count).with(bodies, count, 0.002f);
            var drift = program.kernel("drift")
                    .over(what.equals("work") ? count : 32)
                    .with(bodies, 0.002f);
            job.state().restore();
            Runnable step =
                    switch (what) {
                        case "work" ->
                            () -> {
                                kick.launch();
                                drift.launch();
                            };
                        case "read" ->
                            () -> {
                                drift.launch();
                                bodies.read(0, new float[1]);
                            };
                        case "blocking" ->
                            () -> {
                                drift.launch();
                                org.jocl.CL.clFinish(job.device().unwrap(org.jocl.cl_command_queue.class));
                            };
                        // With the queue empty, all the time in a poll is the checkpoint's.
                        case "pause" ->
                            () -> {
                                drift.launch();
                                job.device().finish();
                            };
                        default -> drift::launch;
                    };
            loop(job, step, 2, new ArrayList<>());
            job.log("warm");
            List<Double> pauses = new ArrayList<>();
            Result result = loop(job, step, seconds, pauses);
            Collections.sort(pauses);
            double time = what.equals("pause") ? pauses.get(pauses.size() / 2) : result.seconds();
            job.output(RESULT).write(time + " " + result.cpuShare());
        });
    }

    private static Result loop(Job job, Runnable step, double seconds, List<Double> pauses) {
        Duration cpu = job.cpuTime();
        double began = now();
        long steps = 0;
        for (; now() - began < seconds; steps++) {
            step.run();
            double paused = job.pollWanted() ? now() : Double.NaN;
            if (!job.poll()) {
                throw new JobStopped("the measurement was stopped");
            } else if (!Double.isNaN(paused)) {
                pauses.add(now() - paused);
            }
        }
        job.device().finish();
        double taken = now() - began;
        return new Result(taken / steps, job.cpuTime().minus(cpu).toNanos() / 1e9 / taken);
    }

    private static double now() {
        return System.nanoTime() / 1e9;
    }
}
