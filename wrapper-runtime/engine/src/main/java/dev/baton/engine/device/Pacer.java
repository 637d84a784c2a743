package dev.baton.engine.device;

import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.os.Platform;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;

/**
 * Keeps the device's queue fed but short, and sleeps where a blocking call would spin.
 *
 * <p>Whole steps are gathered into batches of about 20 ms, each followed by a marker. Two may be in flight. The host
 * polls the older marker between sleeps, while the newer batch keeps the device busy.
 */
final class Pacer {
    private static final long BATCH_NANOS = 20_000_000;
    private static final long MIN_SLEEP = 20_000;
    private static final long MAX_SLEEP = 10_000_000;
    private static final int MAX_BATCH = 1024;
    private static final int IN_FLIGHT = 2;

    private record Batch(GpuContext.Marker marker, int launches, long began, long number) {}

    private final GpuContext context;
    private final Watchdog watchdog;
    private final Platform platform = Platform.current();
    private final Deque<Batch> flying = new ArrayDeque<>();
    private int pending;
    private int batchSize = 1;
    private long began;
    private long sealed;
    private long lastUnfamiliar;
    private long lastDone = System.nanoTime();

    /** The time per launch of the last batch; negative while the queue holds work that has never been timed. */
    private double launchNanos = -1;

    private long drainNanos;

    Pacer(GpuContext context, Watchdog watchdog) {
        this.context = context;
        this.watchdog = watchdog;
    }

    /** The next launch is of a new kernel or size, so earlier timings say nothing about it. */
    void unfamiliar() {
        watchdog.unfamiliar(true);
        lastUnfamiliar = sealed + 1;
        launchNanos = -1;
        batchSize = 1;
    }

    void launched() {
        if (pending++ == 0) {
            began = System.nanoTime();
        } else if (pending >= MAX_BATCH) {
            seal();
        }
    }

    boolean batchFull() {
        return pending >= batchSize;
    }

    /** Ends a batch between steps. After long steps it also waits until little is left, so that a stop is quick. */
    void endBatch(BooleanSupplier interrupted) {
        seal();
        long start = System.nanoTime();
        while (!flying.isEmpty()
                && (launchNanos < 0 || queuedNanos() > 3 * BATCH_NANOS)
                && !interrupted.getAsBoolean()) {
            if (flying.getFirst().marker().reached()) {
                retire();
            } else {
                nap(Math.max(launchNanos * flying.getFirst().launches(), (double) (System.nanoTime() - start)) / 64);
            }
        }
    }

    private double queuedNanos() {
        int launches = 0;
        for (Batch batch : flying) {
            launches += batch.launches();
        }
        return launchNanos * launches - running(flying.getFirst());
    }

    private long running(Batch batch) {
        long now = System.nanoTime();
        return Math.min(now - batch.began(), now - lastDone);
    }

    private void seal() {
        flying.add(new Batch(context.mark(), pending, began, ++sealed));
        pending = 0;
        while (!flying.isEmpty()) {
            Batch oldest = flying.getFirst();
            if (oldest.marker().reached()) {
                retire();
            } else if (flying.size() > IN_FLIGHT) {
                nap(Math.max(launchNanos * oldest.launches() / 2, running(oldest) / 16.0));
            } else {
                return;
            }
        }
    }

    private void retire() {
        Batch done = flying.remove();
        done.marker().close();
        watchdog.progressed();
        if (done.number() >= lastUnfamiliar) {
            launchNanos = (double) running(done) / done.launches();
            batchSize = (int)
                    Math.max(1, Math.min(Math.min(MAX_BATCH, 2 * batchSize), BATCH_NANOS / Math.max(1, launchNanos)));
            watchdog.unfamiliar(false);
        }
        lastDone = System.nanoTime();
    }

    /**
     * Waits until the queue is empty. The device idles from then until the host wakes, so this sleeps through most of
     * what the last such wait took and then looks often.
     */
    void drain() {
        if (pending > 0) {
            seal();
        }
        if (flying.isEmpty()) {
            return;
        }
        long start = System.nanoTime();
        long expected = drainNanos - drainNanos / 16;
        long lastBusy = 0;
        while (!flying.isEmpty()) {
            if (flying.getFirst().marker().reached()) {
                retire();
            } else {
                lastBusy = System.nanoTime() - start;
                nap(Math.max((expected - lastBusy) * 0.75, lastBusy / 64.0));
            }
        }
        drainNanos = lastBusy;
    }

    private void nap(double nanos) {
        platform.sleep((long) Math.max(MIN_SLEEP, Math.min(MAX_SLEEP, nanos)));
    }
}
