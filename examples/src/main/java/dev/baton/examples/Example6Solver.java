package dev.baton.examples;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.ElementType;
import dev.baton.Phase;
import dev.baton.Source;
import dev.baton.Struct;
import java.util.function.Consumer;

/**
 * Heats one edge of a plate in a first phase, and in a second lets the temperatures settle until they have converged.
 *
 * <p>Options: the cells on a {@code --side}, the {@code --heating} steps. Outputs: {@code plate.bin}, the temperatures as
 * floats, and {@code plate.txt}, the steps that they took to settle and their mean.
 */
public final class Example6Solver {
    static final float EDGE = 100;
    static final float TOLERANCE = 1e-4f;
    static final int TEST_PERIOD = 50;
    private static final int MOST_STEPS = 10_000_000;

    private record Settling(long steps, double change) {}

    private Example6Solver() {}

    public static void main(String[] args) {
        Baton.run(args, job -> {
            int side = Options.number(job, "--side", 250);
            int heating = Options.number(job, "--heating", 5000);
            var now = job.state().array("temperatures", ElementType.FLOAT, (long) side * side);
            var settling = job.state().record("settling", new Settling(0, EDGE));
            var next = job.device().array(ElementType.FLOAT, now.count());
            var change = job.device().array(ElementType.FLOAT, now.count());
            var relax = job.device()
                    .compile(Source.resource("plate.cl"))
                    .kernel("relax")
                    .cover(side, side);
            Consumer<Float> advance = edge -> {
                relax.with(Struct.of(side, edge), now, next, change).launch();
                now.swap(next);
            };

            job.loop(
                    Phase.steps(heating, step -> advance.accept(EDGE * (step + 1) / heating)),
                    Phase.until(MOST_STEPS, step -> {
                                advance.accept(EDGE);
                                if ((step + 1) % TEST_PERIOD == 0) {
                                    settling.set(
                                            new Settling(step + 1, change.max().doubleValue()));
                                    // The change falls by the same factor in each step, so its logarithm measures
                                    // progress.
                                    job.progress(Math.log(settling.get().change()) / Math.log(TOLERANCE));
                                }
                                return settling.get().change() < TOLERANCE;
                            })
                            .weight(9));

            if (settling.get().change() >= TOLERANCE) {
                throw new BatonException("the plate has not settled in " + MOST_STEPS + " steps");
            }
            job.output("plate.bin").write(now);
            job.output("plate.txt")
                    .write(settling.get().steps() + " " + now.sum().doubleValue() / now.count() + "\n");
        });
    }
}
