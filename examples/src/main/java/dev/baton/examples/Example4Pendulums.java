package dev.baton.examples;

import dev.baton.Baton;
import dev.baton.Source;

/**
 * Swings a row of pendulums with the GPU's own fast sine. Each model of GPU rounds that differently, so the state is
 * device-bound: on another model the job starts over, and a result always comes from one model alone.
 *
 * <p>Options: {@code --pendulums}, {@code --steps}. Output: {@code pendulums.bin}, with the angle and the speed of each
 * as little-endian floats.
 */
public final class Example4Pendulums {
    static final float DT = 0.001f;

    private Example4Pendulums() {}

    public static void main(String[] args) {
        Baton.run(args, job -> {
            int count = Options.number(job, "--pendulums", 16_384);
            var pendulums = job.state().deviceBound().floats("pendulums", 2L * count, index -> initial(index, count));
            var swing = job.device().compile(Source.resource("pendulums.cl")).kernel("swing");
            swing.over(count).with(pendulums, DT);
            job.loop(Options.number(job, "--steps", 50_000), step -> swing.launch());
            job.output("pendulums.bin").write(pendulums);
        });
    }

    /** At rest, at angles from 0 to 2 radians. */
    static double initial(long index, int count) {
        return index % 2 == 0 ? (double) index / count : 0;
    }
}
