package dev.baton.engine.job;

/**
 * Decides how many numbers of a range, or steps, go into one batch of work. A batch should take about 20 ms, which keeps a
 * desktop smooth. It is longer where that raises the throughput, because a large card needs many work items to be full. It
 * is shorter where it would find more hits than there is room for.
 *
 * <p>Sizes differ by powers of two, which divide into good work-groups, and of which a driver sees only a few.
 */
final class BatchSizer {
    private static final long TARGET_NANOS = 25_000_000;

    /** Up to here, a slice is doubled for a small gain. Beyond it, only for a large one. */
    private static final long SMOOTH_NANOS = 100_000_000;

    /** A slice this long is doubled only while that costs next to no time. A display's watchdog allows 2 s. */
    private static final long LONG_NANOS = 400_000_000;

    private static final double SMALL_GAIN = 1.03;
    private static final double LARGE_GAIN = 1.25;
    private static final double NEARLY_FREE = 1.7;
    private static final int MAX_GROWTH = 16;

    /** The share of the room for hits that a batch should fill at most. */
    private static final double TARGET_FILL = 0.25;

    /** With more numbers, a 32-bit count of hits could wrap round unseen. */
    private static final long MAX_BATCH = 1 << 30;

    private final long multiple;
    private final long mostPerSlice;
    private long size;

    /** The first of two timings of this size, or 0. The shorter counts, since a driver may compile for a new size. */
    private long firstNanos;

    /** While a doubled size is on trial: the size before it, and its time. */
    private long sizeBefore;

    private long nanosBefore;

    /** The time of the size that was last found to fill the device; 0 while that is not known. */
    private long settledNanos;

    BatchSizer(long multiple, long most) {
        this.multiple = multiple;
        mostPerSlice = most - most % multiple;
        size = multiple;
    }

    long size() {
        return size;
    }

    long mostPerSlice() {
        return mostPerSlice;
    }

    /** The largest of the sizes that is not above this, or else the smallest. */
    long sizeUpTo(double wanted) {
        long unit = wanted >= mostPerSlice ? mostPerSlice : multiple;
        double bounded = Math.min(wanted, (double) Math.max(MAX_BATCH, mostPerSlice));
        return unit * Long.highestOneBit(Math.max(1, (long) (bounded / unit)));
    }

    /** Learns from a batch. {@code fill} is the share of the room for hits that it used. */
    void measured(long count, long nanos, double fill) {
        double roomFor = TARGET_FILL * count / fill;
        if (fill > TARGET_FILL && size > 2 * roomFor) {
            restartAt(roomFor);
        } else if (count == size && firstNanos == 0) {
            firstNanos = Math.max(1, nanos);
        } else if (count == size) {
            long shorter = Math.max(1, Math.min(firstNanos, nanos));
            firstNanos = 0;
            decide(shorter, Math.max(roomFor, (double) size));
        }
    }

    private void decide(long nanos, double roomFor) {
        long usual = Math.max(TARGET_NANOS, settledNanos);
        double gain = sizeBefore == 0 ? 0 : (double) size / sizeBefore * nanosBefore / nanos;
        if (2 * nanos <= TARGET_NANOS) {
            restartAt(Math.min(roomFor, size * Math.min(MAX_GROWTH, (double) TARGET_NANOS / nanos)));
        } else if (sizeBefore > 0 && gain < (nanos <= SMOOTH_NANOS ? SMALL_GAIN : LARGE_GAIN)) {
            size = sizeBefore;
            settle(nanosBefore);
        } else if (sizeBefore == 0 && nanos > 2 * usual && size > multiple) {
            // The work has become dearer.
            restartAt((double) size * usual / nanos);
        } else if (settledNanos == 0) {
            long doubled = sizeUpTo(Math.min(roomFor, 2.0 * size));
            boolean safe = nanos < LONG_NANOS || sizeBefore == 0 || gain > NEARLY_FREE;
            if (safe && doubled > size && size < mostPerSlice) {
                sizeBefore = size;
                nanosBefore = nanos;
                size = doubled;
            } else {
                settle(nanos);
            }
        }
    }

    private void settle(long nanos) {
        settledNanos = nanos;
        sizeBefore = 0;
    }

    private void restartAt(double wanted) {
        size = sizeUpTo(wanted);
        firstNanos = 0;
        settle(0);
    }
}
