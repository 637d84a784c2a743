package dev.baton.bench;

import dev.baton.Baton;
import dev.baton.ElementType;
import dev.baton.Source;

/** The linked app: {@code STEPS ROUNDS ITEMS [CELLS]}. Without CELLS it writes its result. */
final class LinkedHost {
    public static void main(String[] args) {
        int items = Integer.parseInt(args[2]);
        Baton.run(args, job -> {
            var cells = job.state().array("cells", ElementType.INT, args.length > 3 ? Long.parseLong(args[3]) : items);
            var advance = job.device()
                    .compile(Source.files("advance.cl", job::resolve))
                    .kernel("advance")
                    .over(items)
                    .with(cells, Integer.parseInt(args[1]), 0L);
            job.loop(Long.parseLong(args[0]), step -> advance.set(2, step).launch());
            if (args.length == 3) {
                job.output("cells").write(cells);
            }
        });
    }
}
