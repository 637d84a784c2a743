package dev.baton.engine.device;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Remembers how long it took to wait for each recent sequence of launches, and so says how to wait for it again. The
 * driver's blocking call ends a short wait soonest, but some drivers spin in it, so a longer wait is slept through.
 */
final class WaitTimes {
    static final long UNKNOWN = -1;

    /** Sleeping costs a wait about 60 µs, which is a sixth of this. */
    static final long SHORT_NANOS = 400_000;

    private static final long LONG_NANOS = 3_000_000;

    /** Waits that prove long inside a blocking call may take this share of the time, and this much at once. */
    private static final double MISJUDGED_SHARE = 0.01;

    private static final long MISJUDGED_BURST = 100_000_000;
    private static final int ENTRIES = 64;
    private static final int REMEMBERED = 8;

    /** The last few waits for one sequence. */
    private static final class Entry {
        final long sequence;
        final long[] nanos = new long[REMEMBERED];
        int newest;

        /** How many waits in a row had ended by the first look. */
        int overslept;

        Entry(long sequence, long first) {
            this.sequence = sequence;
            Arrays.fill(nanos, first);
        }
    }

    private final @Nullable Entry[] entries = new Entry[ENTRIES];
    private long allowance = MISJUDGED_BURST;
    private long allowanceAt;

    WaitTimes(long now) {
        allowanceAt = now;
    }

    private static int place(long sequence) {
        return (int) ((sequence * 0x9E3779B97F4A7C15L) >>> 32) & (ENTRIES - 1);
    }

    /**
     * The shorter of the last two waits, so that one which was held up changes nothing. Where the time jumps about, or is
     * long enough to pay for more looks, it is the shortest lately, since sleeping too long leaves the device idle.
     */
    long expected(long sequence) {
        Entry entry = entries[place(sequence)];
        if (entry == null || entry.sequence != sequence) {
            return UNKNOWN;
        }
        long recent = Math.min(entry.nanos[entry.newest], entry.nanos[(entry.newest + REMEMBERED - 1) % REMEMBERED]);
        long shortest = recent;
        for (long nanos : entry.nanos) {
            shortest = Math.min(shortest, nanos);
        }
        return shortest < recent / 2 || shortest > LONG_NANOS ? shortest : recent;
    }

    boolean mayBlock(long expected, long now) {
        allowance = Math.min(MISJUDGED_BURST, allowance + (long) ((now - allowanceAt) * MISJUDGED_SHARE));
        allowanceAt = now;
        return expected != UNKNOWN && expected < SHORT_NANOS && allowance > 0;
    }

    void blocked(long sequence, long nanos) {
        allowance -= nanos > 2 * SHORT_NANOS ? nanos : 0;
        took(sequence, nanos);
    }

    void took(long sequence, long nanos) {
        add(sequence, nanos).overslept = 0;
    }

    /** The work had ended, nobody knows when, by the first look. The next sleep is shorter, and each after it more so. */
    void endedWithin(long sequence, long nanos) {
        Entry entry = add(sequence, nanos);
        entry.nanos[entry.newest] -= nanos >> Math.max(1, 8 - entry.overslept++);
    }

    private Entry add(long sequence, long nanos) {
        Entry entry = entries[place(sequence)];
        if (entry == null || entry.sequence != sequence) {
            entry = new Entry(sequence, nanos);
            entries[place(sequence)] = entry;
        }
        entry.newest = (entry.newest + 1) % REMEMBERED;
        entry.nanos[entry.newest] = nanos;
        return entry;
    }
}
