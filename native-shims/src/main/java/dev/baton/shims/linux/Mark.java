package dev.baton.shims.linux;

import java.util.Random;

/**
 * A number that every descendant of a process inherits, however it detaches. It is the limit on file locks, which Linux
 * passes on but ignores. Its high bits are the same for a whole family, and its low bits count the family's children.
 */
record Mark(long value) {
    private static final int RLIMIT_LOCKS = 10;
    private static final int CHILD_BITS = 20;

    static Mark newFamily() {
        return new Mark(1L << 62 | new Random().nextLong() >>> 2 >>> CHILD_BITS << CHILD_BITS);
    }

    /** The mark of a process, or with 0 of this one. One that is gone or another user's has none that is ours. */
    static Mark of(int pid) {
        return new Mark(limits(pid)[0]);
    }

    Mark next() {
        return new Mark(value + 1);
    }

    long family() {
        return value >>> CHILD_BITS;
    }

    /** Gives it to this process, and so to the children that it starts from now on. */
    void wear() {
        Libc.prlimit(0, RLIMIT_LOCKS, new long[] {value, limits(0)[1]}, null);
    }

    private static long[] limits(int pid) {
        long[] limits = new long[2];
        Libc.prlimit(pid, RLIMIT_LOCKS, null, limits);
        return limits;
    }
}
