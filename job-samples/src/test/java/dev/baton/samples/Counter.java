package dev.baton.samples;

import dev.baton.Baton;
import java.util.concurrent.locks.LockSupport;

/** The smallest linked app, to be packaged. It uses a JDK module that Baton itself does not. */
public final class Counter {
    private Counter() {}

    public static void main(String[] args) {
        Baton.run(args, job -> {
            long[] sum = job.state().host("sum", new long[1]);
            job.loop(200, step -> {
                sum[0] += step;
                LockSupport.parkNanos(5_000_000);
            });
            job.output("sum.txt")
                    .write(sum[0] + " " + java.sql.Types.class.getModule().getName());
        });
    }
}
