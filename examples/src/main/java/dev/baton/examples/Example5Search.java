package dev.baton.examples;

import dev.baton.Baton;
import dev.baton.ElementType;
import dev.baton.Phase;
import dev.baton.Source;

/**
 * Searches a range of seeds for rare ones. Baton sizes the slices and collects the hits.
 *
 * <p>Options: {@code --millions} of seeds, leading {@code --zeros}, and the largest {@code --slice}. Output:
 * {@code seeds.txt}, with one seed a line.
 */
public final class Example5Search {
    private static final int ROOM = 65_536;

    private Example5Search() {}

    public static void main(String[] args) {
        Baton.run(args, job -> {
            long last = 1_000_000L * Options.number(job, "--millions", 10_000) - 1;
            int zeros = Options.number(job, "--zeros", 24);
            var hits = job.state().hits("seeds.txt", ElementType.LONG, ROOM);
            var search = job.device().compile(Source.resource("search.cl")).kernel("search");
            search.with(0L, zeros, hits.values(), hits.counter(), ROOM);
            job.loop(Phase.range(
                            0,
                            last,
                            (from, count) -> search.over(count).set(0, from).launch())
                    .atMost(Options.number(job, "--slice", 1 << 30)));
        });
    }
}
