package dev.baton.engine.device;

import dev.baton.engine.io.Clock;
import dev.baton.shims.gpu.GpuContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/**
 * Keeps the device's queue fed but short, and sleeps where a blocking call would spin.
 *
 * <p>Whole steps are gathered into batches of about 20 ms, each followed by a marker. The host polls the oldest marker
 * between sleeps, while a newer batch keeps the device busy. Timings cannot foresee that quick launches will turn slow,
 * and nothing can be taken out of a queue, so the number of launches in it is bounded too.
 */
final class Pacer {
    static final int MAX_QUEUED = 128;

    private static final int MAX_BATCH = MAX_QUEUED / 2;
    private static final int IN_FLIGHT = 2;
    private static final long BATCH_NANOS = 20_000_000;
    private static final long MIN_SLEEP = 20_000;
    private static final long MAX_SLEEP = 10_000_000;

    /** Behind batches shorter than this, the shortest sleep would starve the device, and launching fills a core anyway. */
    private static final long SPIN_NANOS = 200_000;

    /** What a step counts as when the app may have queued launches of its own in it. */
    private static final int RAW_STEP_LAUNCHES = 8;

    private record Batch(GpuContext.Marker marker, int launches, long began, long number) {}

    private final Supplier<GpuContext.Marker> markers;
    private final Watchdog watchdog;
    private final Clock clock;
    private final LongConsumer sleep;
    private final Deque<Batch> flying = new ArrayDeque<>();
    private int flyingLaunches;
    private int pending;
    private int batchSize = 1;
    private long began;
    private long sealed;
    private long lastUnfamiliar;
    private long lastDone;
    private long lastStep;
    private long stalledNanos;
    private boolean shared;

    /** The time per launch of the last batch; negative while the queue holds work that has never been timed. */
    private double launchNanos = -1;

    private long drainNanos;

    Pacer(Supplier<GpuContext.Marker> markers, Watchdog watchdog, Clock clock, LongConsumer sleep) {
        this.markers = markers;
        this.watchdog = watchdog;
        this.clock = clock;
        this.sleep = sleep;
        lastDone = clock.nanos();
    }

    /** The next launch is of a new kernel or size, so earlier timings say nothing about it. */
    void unfamiliar() {
        watchdog.unfamiliar(true);
        lastUnfamiliar = sealed + 1;
        launchNanos = -1;
        batchSize = 1;
    }

    /** From now on, the app may queue work that this class does not hear of. */
    void share() {
        if (!shared) {
            shared = true;
            lastStep = clock.nanos();
            unfamiliar();
        }
    }

    boolean shared() {
        return shared;
    }

    void launched() {
        if (pending++ == 0) {
            began = clock.nanos();
        } else if (pending >= MAX_BATCH) {
            seal();
        }
    }

    /** Whether {@link #stepped} has anything to do. It is asked outside the gate: a stale answer only waits a step. */
    boolean wantsStep() {
        return shared || pending >= batchSize;
    }

    /** Ends a full batch between steps. After long steps it also waits until little is left, so that a stop is quick. */
    void stepped(BooleanSupplier interrupted) {
        if (shared) {
            began = pending == 0 ? lastStep : began;
            pending += RAW_STEP_LAUNCHES;
        }
        if (pending >= batchSize) {
            seal();
            long start = clock.nanos();
            while (!flying.isEmpty()
                    && (launchNanos < 0 || queuedNanos() > 3 * BATCH_NANOS)
                    && !interrupted.getAsBoolean()) {
                if (!retire()) {
                    nap(Math.max(launchNanos * flying.getFirst().launches(), (double) (clock.nanos() - start)) / 64);
                }
            }
        }
        lastStep = clock.nanos();
    }

    private double queuedNanos() {
        return launchNanos * flyingLaunches - running(flying.getFirst());
    }

    private long running(Batch batch) {
        long now = clock.nanos();
        return Math.min(now - batch.began(), now - lastDone);
    }

    /** Ends the batch, and waits until there is room for another. */
    private void seal() {
        flying.add(new Batch(markers.get(), pending, began, ++sealed));
        flyingLaunches += pending;
        pending = 0;
        while (!flying.isEmpty()) {
            Batch oldest = flying.getFirst();
            if (!retire()) {
                if (flying.size() == 1 || (flying.size() <= IN_FLIGHT && flyingLaunches + MAX_BATCH <= MAX_QUEUED)) {
                    return;
                }
                double expected = launchNanos * oldest.launches();
                if (expected >= 0 && Math.max(expected, (double) running(oldest)) < SPIN_NANOS) {
                    Thread.onSpinWait();
                } else {
                    nap(Math.max(expected / 2, running(oldest) / 16.0));
                }
            }
        }
    }

    /** Drops the oldest batch and learns from its time, if the device has finished it. */
    private boolean retire() {
        Batch oldest = flying.getFirst();
        if (!oldest.marker().reached()) {
            stalledNanos = running(oldest);
            return false;
        }
        flying.remove().marker().close();
        flyingLaunches -= oldest.launches();
        stalledNanos = 0;
        watchdog.progressed();
        if (oldest.number() >= lastUnfamiliar && oldest.launches() > 0) {
            launchNanos = (double) running(oldest) / oldest.launches();
            batchSize = (int)
                    Math.max(1, Math.min(Math.min(MAX_BATCH, 2 * batchSize), BATCH_NANOS / Math.max(1, launchNanos)));
            watchdog.unfamiliar(false);
        }
        lastDone = clock.nanos();
        return true;
    }

    /** How long the oldest batch had run when it was last seen unfinished. */
    double stalledSeconds() {
        return stalledNanos / 1e9;
    }

    /**
     * Waits until the queue is empty. The device idles from then until the host wakes, so this sleeps through most of
     * what the last such wait took and then looks often.
     */
    void drain() {
        if (pending > 0 || shared) {
            began = pending > 0 ? began : clock.nanos();
            seal();
        }
        if (flying.isEmpty()) {
            return;
        }
        long start = clock.nanos();
        long expected = drainNanos - drainNanos / 16;
        long lastBusy = 0;
        while (!flying.isEmpty()) {
            if (!retire()) {
                lastBusy = clock.nanos() - start;
                nap(Math.max((expected - lastBusy) * 0.75, lastBusy / 64.0));
            }
        }
        drainNanos = lastBusy;
    }

    private void nap(double nanos) {
        sleep.accept((long) Math.max(MIN_SLEEP, Math.min(MAX_SLEEP, nanos)));
    }
}
