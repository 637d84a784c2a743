package dev.baton;

import java.util.function.Function;

/**
 * What a search finds. A kernel appends a hit with {@code i = atomic_inc(counter); if (i < capacity) values[i] = hit;}.
 * Baton collects the hits while the device works, keeps them in the checkpoint, and writes them when the job finishes.
 * Each is there once, and in the same order whatever the slices, the restarts and the threads.
 *
 * <p>If more arrive at once than the array holds, that work is done again in smaller pieces. The job fails if they
 * are from a single step, from the smallest slice, or from between two calls of {@link Job#poll()}.
 *
 * @param <A> the Java array type of a hit's elements
 */
public interface Hits<A> {
    /** The array to which kernels append. Its memory changes between steps, so a raw handle lasts for one step. */
    DeviceArray<A> values();

    /** One {@code uint}: the number of hits since they were last collected, which may pass the capacity. */
    DeviceArray<int[]> counter();

    /** For a kernel that counts in an array of its own: makes this slice of one element the counter. */
    Hits<A> countedIn(DeviceArray<int[]> cell);

    /**
     * Sets how a hit's elements become a line of the output. An empty text leaves the hit out. By default they are
     * decimal numbers with spaces between them, and whole numbers are unsigned.
     */
    Hits<A> lines(Function<A, String> format);

    /** Writes no output, for an app that makes its own from {@link #read()}. */
    Hits<A> withoutFile();

    /**
     * The elements of all the hits, sorted by their first element, then their second and so on. Whole numbers sort as
     * unsigned. Inside the loop, only a phase that finds none of them may call it.
     */
    A read();
}
