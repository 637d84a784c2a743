package dev.baton;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * An array in the device's memory. It may be larger than a Java array. Reads and writes come after every launch made
 * before them. Any use after closing, or from another thread while its initializer runs, throws
 * {@link IllegalStateException}.
 *
 * @param <A> the Java array type of its elements, such as {@code float[]}
 */
public interface DeviceArray<A> extends AutoCloseable {
    /**
     * Makes elements one at a time.
     *
     * @param <A> the Java array type
     */
    @FunctionalInterface
    interface Generator<A> {
        /** Stores the element that has the given index at {@code chunk[at]}. */
        void set(A chunk, int at, long index);
    }

    /** The type of its elements. */
    ElementType<A> type();

    /** How many elements it has. */
    long count();

    /** Fills the Java array with the elements from this index on. */
    void read(long index, A into);

    /** All the elements. */
    default A read() {
        if (count() > Integer.MAX_VALUE - 8) {
            throw new IllegalStateException(count() + " elements do not fit in a Java array: read them in parts");
        }
        A all = type().newArray((int) count());
        read(0, all);
        return all;
    }

    /** Replaces the elements from this index on. */
    void write(long index, A from);

    /** Replaces every element, in order of index. */
    default void setAll(Generator<A> generator) {
        for (long first = 0; first < count(); first += 1 << 18) {
            int length = (int) Math.min(1 << 18, count() - first);
            A chunk = type().newArray(length);
            for (int at = 0; at < length; at++) {
                generator.set(chunk, at, first + at);
            }
            write(first, chunk);
        }
    }

    /** Sets every byte to this value. */
    void fill(byte value);

    /**
     * Sets every element to this number.
     *
     * @throws IllegalArgumentException unless the elements' type holds it exactly
     */
    void fill(Number value);

    /** Queues a copy on the device from an array or a slice of the same count, which must not overlap this one. */
    void copyFrom(DeviceArray<A> source);

    /**
     * Exchanges the contents with those of another array of the same count, without copying. Kernels, slices and
     * checkpoints all go by the array, and so see its new contents.
     */
    void swap(DeviceArray<A> other);

    /**
     * A part of this array, which shares its memory. Two slices that overlap may be arguments of one launch only if
     * the kernel just reads them.
     */
    DeviceArray<A> slice(long first, long count);

    /** The same memory as elements of another type. */
    <B> DeviceArray<B> as(ElementType<B> other);

    /**
     * The sum of the elements, which is the same on every device. For whole numbers it is a {@code Long}: they count as
     * signed, and the sum wraps. Otherwise it is a {@code Double}, about as exact as adding doubles one by one.
     */
    Number sum();

    /** The least element, as a {@code Long} or a {@code Double}. It is NaN if any element is. */
    Number min();

    /** The greatest element, as for {@link #min}. */
    Number max();

    /** Replaces every element with little-endian data from the stream, which must hold enough. */
    void readFrom(InputStream stream) throws IOException;

    /** Writes every element to the stream, little-endian. */
    void writeTo(OutputStream stream) throws IOException;

    /** The raw handle: JOCL's {@code cl_mem} or JCuda's {@code CUdeviceptr}. Baton still owns it. A slice has none. */
    <T> T unwrap(Class<T> type);

    /** Frees the memory early. Closing the job frees it too. Closing a slice or a view does nothing. */
    @Override
    void close();
}
