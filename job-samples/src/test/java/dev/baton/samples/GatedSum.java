package dev.baton.samples;

import dev.baton.Baton;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.locks.LockSupport;

/** A linked app that sums its steps. It goes slowly until its slot has an {@code app.go}, and each step leaves a mark. */
public final class GatedSum {
    static final long STEPS = 20_000;

    private GatedSum() {}

    public static void main(String[] args) {
        Baton.run(args, job -> {
            long[] sum = job.state().host("sum", new long[1]);
            boolean[] open = {false};
            job.loop(STEPS, step -> {
                sum[0] += step;
                open[0] = open[0] || Files.exists(Path.of("app.go"));
                if (!open[0]) {
                    Files.writeString(Path.of("app.beat"), ".", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
                    LockSupport.parkNanos(20_000_000);
                }
            });
            job.output("sum.txt").write(sum[0] + " " + String.join("|", job.arguments()));
        });
    }
}
