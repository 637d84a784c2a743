package dev.baton.runtime.faults;

import dev.baton.Baton;
import dev.baton.Message;
import dev.baton.Source;
import java.nio.file.Files;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * A linked app with a device array that it updates in place, an appended output, an output that it writes midway, and
 * a trickle message. Variables give its steps, its pace, whether it is device-bound, whether it is silent, and a step at which it postpones.
 */
public final class LinkedApp {
    private LinkedApp() {}

    public static void main(String[] args) {
        long steps = Long.parseLong(System.getenv("STEPS"));
        long pause = Long.parseLong(System.getenv("STEP_NANOS"));
        long stopAt = Long.parseLong(System.getenv().getOrDefault("STOP_AT", "-1"));
        boolean bound = System.getenv("DEVICE_BOUND") != null;
        Baton.run(args, job -> {
            String given = Files.readString(job.input("x"));
            var x = job.state().longs("x", 1, i -> Long.parseLong(given));
            var done = job.state().longValue("done", 0);
            var rows = job.state().appended("rows");
            var add = job.device()
                    .compile(Source.of("add.cl", "kernel void add(global long *x) { x[0]++; }"))
                    .kernel("add")
                    .over(1)
                    .with(x);
            String maker = bound ? job.device().info().fingerprint().model() : "any device";
            if (bound) {
                job.state().deviceBound();
            }
            job.state().restore();
            while (done.get() < steps) {
                if (done.get() == 0) {
                    job.output("maker").write(maker);
                    if (System.getenv("SILENT") == null) {
                        job.client().trickleUp("note", "begun");
                    }
                }
                add.launch();
                rows.append(done.get() + " " + maker + "\n");
                done.add(1);
                job.progress((double) done.get() / steps);
                LockSupport.parkNanos(pause);
                if (done.get() == steps / 2 || done.get() == stopAt) {
                    job.checkpoint();
                }
                if (done.get() == stopAt) {
                    job.postpone(Duration.ofSeconds(1), Message.of("the turn is over"));
                } else if (!job.poll()) {
                    return;
                }
            }
            job.output("x").write(String.valueOf(x.read()[0]));
        });
    }
}
