package dev.baton.engine.device;

import dev.baton.engine.io.Clock;
import dev.baton.shims.gpu.GpuContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;

/**
 * Keeps the device's queue fed but short, and sleeps where a blocking call would spin for long.
 *
 * <p>Whole steps are gathered into batches of about 20 ms, each followed by a marker. The host polls the oldest marker
 * between sleeps, while a newer batch keeps the device busy. Timings cannot foresee that quick launches will turn slow,
 * and nothing can be taken out of a queue, so the number of launches in it is bounded too.
 */
public final class Pacer {
    static final int MAX_QUEUED = 128;

    private static final int MAX_BATCH = MAX_QUEUED / 2;
    private static final int IN_FLIGHT = 2;
    private static final long BATCH_NANOS = 20_000_000;
    private static final long MIN_SLEEP = 20_000;
    private static final long MAX_SLEEP = 10_000_000;

    /** About how much longer a sleep lasts than was asked. */
    private static final long OVERSLEEP = 50_000;

    /** Behind batches shorter than this, the shortest sleep would starve the device, and launching fills a core anyway. */
    private static final long SPIN_NANOS = 200_000;

    /** Looks this far apart, before and after the time at which work should end, cost about 0.5% and 2% of a core. */
    private static final long EARLY_LOOK_NANOS = 2_000_000;

    private static final long LATE_LOOK_NANOS = 400_000;

    /** What a step counts as when the app may have queued launches of its own in it. */
    private static final int RAW_STEP_LAUNCHES = 8;

    /** Some launches, and the marker behind them. */
    public static final class Batch {
        private final GpuContext.Marker marker;
        private final int launches;
        private final long began;
        private final long number;
        private boolean done;
        private long doneAt;

        private Batch(GpuContext.Marker marker, int launches, long began, long number) {
            this.marker = marker;
            this.launches = launches;
            this.began = began;
            this.number = number;
        }
    }

    /** The part of a device that is paced. */
    interface Queue {
        GpuContext.Marker mark();

        /** The driver's blocking wait. */
        void finish();

        void sleep(long nanos);

        /** Undoes what a driver may have done to the process while it loaded or compiled something. */
        void repair();
    }

    private final Queue queue;
    private final Watchdog watchdog;
    private final Clock clock;
    private final WaitTimes waits;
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

    /** A hash of all that has been queued since the last wait for an empty queue. */
    private long sequence;

    private boolean sequenceUnfamiliar;

    /** The time per launch of the last batch; negative while the queue holds work that has never been timed. */
    private double launchNanos = -1;

    Pacer(Queue queue, Watchdog watchdog, Clock clock) {
        this.queue = queue;
        this.watchdog = watchdog;
        this.clock = clock;
        lastDone = clock.nanos();
        waits = new WaitTimes(lastDone);
    }

    /** The next launch is of a new kernel or size, so earlier timings say nothing about it. */
    void unfamiliar() {
        watchdog.unfamiliar(true);
        lastUnfamiliar = sealed + 1;
        launchNanos = -1;
        batchSize = 1;
        sequenceUnfamiliar = true;
    }

    void driverMayHaveLoaded() {
        queue.repair();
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

    /** Notes a fill, a copy or a write that takes about as long as others of this many bytes. */
    void queued(long bytes) {
        launched(Long.numberOfLeadingZeros(bytes));
    }

    /** Notes a launch that takes about as long as others of this kind. */
    void launched(int kind) {
        extendSequence(kind);
        if (pending++ == 0) {
            began = clock.nanos();
        } else if (pending >= MAX_BATCH) {
            seal();
        }
    }

    private void extendSequence(int kind) {
        sequence = 31 * sequence + kind + 1;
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
            extendSequence(RAW_STEP_LAUNCHES);
        }
        if (pending >= batchSize) {
            seal();
            long start = clock.nanos();
            while (!flying.isEmpty()
                    && (launchNanos < 0 || queuedNanos() > 3 * BATCH_NANOS)
                    && !interrupted.getAsBoolean()) {
                if (!retire()) {
                    nap(Math.max(launchNanos * flying.getFirst().launches, (double) (clock.nanos() - start)) / 64);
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
        return Math.min(now - batch.began, now - lastDone);
    }

    private Batch endBatch() {
        Batch batch = new Batch(queue.mark(), pending, pending > 0 ? began : clock.nanos(), ++sealed);
        flying.add(batch);
        flyingLaunches += pending;
        pending = 0;
        return batch;
    }

    /** Ends the batch, and waits until there is room for another. */
    private Batch seal() {
        Batch batch = endBatch();
        while (!flying.isEmpty()) {
            if (!retire()) {
                if (flying.size() == 1 || (flying.size() <= IN_FLIGHT && flyingLaunches + MAX_BATCH <= MAX_QUEUED)) {
                    break;
                }
                pauseForOldest();
            }
        }
        return batch;
    }

    private void pauseForOldest() {
        Batch oldest = flying.getFirst();
        double expected = launchNanos * oldest.launches;
        if (expected >= 0 && Math.max(expected, (double) running(oldest)) < SPIN_NANOS) {
            Thread.onSpinWait();
        } else {
            nap(Math.max(expected / 2, running(oldest) / 16.0));
        }
    }

    /** Marks all that has been queued so far, for {@link #await}. */
    Batch mark() {
        return pending > 0 || shared || flying.isEmpty() ? seal() : flying.getLast();
    }

    /** Waits for a batch, while later ones keep the device busy. Returns the time at which it was seen to be done. */
    long await(Batch batch) {
        while (!batch.done) {
            if (!retire()) {
                pauseForOldest();
            }
        }
        return batch.doneAt;
    }

    /** Drops the oldest batch and learns from its time, if the device has finished it. */
    private boolean retire() {
        Batch oldest = flying.getFirst();
        if (!oldest.marker.reached()) {
            stalledNanos = running(oldest);
            return false;
        }
        if (oldest.number >= lastUnfamiliar && oldest.launches > 0) {
            learn(running(oldest), oldest.launches);
        }
        dropOldest();
        return true;
    }

    private void learn(long nanos, int launches) {
        launchNanos = (double) nanos / launches;
        batchSize =
                (int) Math.max(1, Math.min(Math.min(MAX_BATCH, 2 * batchSize), BATCH_NANOS / Math.max(1, launchNanos)));
        watchdog.unfamiliar(false);
    }

    private void dropOldest() {
        Batch oldest = flying.remove();
        flyingLaunches -= oldest.launches;
        stalledNanos = 0;
        watchdog.progressed();
        lastDone = clock.nanos();
        oldest.done = true;
        oldest.doneAt = lastDone;
        oldest.marker.close();
    }

    /** How long the oldest batch had run when it was last seen unfinished. */
    double stalledSeconds() {
        return stalledNanos / 1e9;
    }

    /** Waits until the queue is empty. */
    void drain() {
        emptyBy(queue::finish);
        queue.repair();
    }

    /** Makes a blocking call that waits for the queue. If the wait would be long, this sleeps through it first. */
    void drainInto(Runnable blockingCall) {
        if (!emptyBy(blockingCall)) {
            blockingCall.run();
        }
        queue.repair();
    }

    /** Returns whether it made the call. */
    private boolean emptyBy(Runnable blockingCall) {
        if (pending == 0 && !shared && flying.isEmpty()) {
            sequence = 0;
            return false;
        }
        long start = clock.nanos();
        long expected = sequenceUnfamiliar ? WaitTimes.UNKNOWN : waits.expected(sequence);
        boolean backlog = !flying.isEmpty() && queuedNanos() > WaitTimes.SHORT_NANOS;
        boolean blocking = !backlog && waits.mayBlock(expected, start);
        if (blocking) {
            block(blockingCall, start);
        } else {
            sleepUntilEmpty(expected, start);
        }

        sequence = 0;
        sequenceUnfamiliar = false;
        return blocking;
    }

    private void block(Runnable call, long start) {
        try {
            call.run();
        } finally {
            stalledNanos = clock.nanos() - start;
        }
        waits.blocked(sequence, stalledNanos);
        if (flying.isEmpty() && pending > 0) {
            learn(start + stalledNanos - Math.max(began, lastDone), pending);
        }
        lastDone = start + stalledNanos;
        stalledNanos = 0;
        pending = 0;
        while (!flying.isEmpty()) {
            dropOldest();
        }
    }

    /** The device idles from the end of its work until the host wakes, so this aims one sleep at that moment. */
    private void sleepUntilEmpty(long expected, long start) {
        if (pending > 0 || shared) {
            endBatch();
        }
        long lastBusy = 0;
        int looks = 0;
        for (long waited = 0; !flying.isEmpty(); waited = clock.nanos() - start) {
            if (expected - waited > OVERSLEEP) {
                nap((double) Math.min(expected - waited - OVERSLEEP, Math.max(EARLY_LOOK_NANOS, expected / 16)));
            } else if (looks++ > 0) {
                // Looks come closest together just after the expected time.
                double overdue = (double) (waited - Math.max(0, expected));
                nap(Math.max(waited / 64.0, Math.min(overdue / 8, LATE_LOOK_NANOS)));
            }
            lastBusy = retireAll() ? lastBusy : clock.nanos() - start;
        }
        long took = lastDone - start;
        if (lastBusy < expected - OVERSLEEP) {
            waits.endedWithin(sequence, Math.min(expected, took));
        } else {
            waits.took(sequence, Math.min(took, lastBusy + Math.max(MIN_SLEEP + OVERSLEEP, lastBusy / 64)));
        }
    }

    private boolean retireAll() {
        boolean moving = true;
        while (moving && !flying.isEmpty()) {
            moving = retire();
        }
        return moving;
    }

    /** Makes a launch on an idle device, waits closely for it, and returns how long it took. */
    long time(Runnable launch) {
        drain();
        long start = clock.nanos();
        launch.run();
        if (pending > 0) {
            endBatch();
        }
        while (!flying.isEmpty()) {
            if (!retire() && clock.nanos() - start > SPIN_NANOS) {
                nap((clock.nanos() - start) / 64.0);
            }
        }
        sequence = 0;
        queue.repair();
        return lastDone - start;
    }

    private void nap(double nanos) {
        queue.sleep((long) Math.max(MIN_SLEEP, Math.min(MAX_SLEEP, nanos)));
    }
}
