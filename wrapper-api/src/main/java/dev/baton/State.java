package dev.baton;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongToDoubleFunction;
import java.util.function.LongUnaryOperator;
import java.util.random.RandomGenerator;

/**
 * What a checkpoint holds. Declare all of it first; {@link Job#loop} or {@link #restore()} then puts the saved values
 * in. Until then everything has its initial value, on every start.
 *
 * <p>A checkpoint is used only if the workunit, the arguments, the {@link #version}, the declarations, and the
 * programs and inputs named so far are the same as when it was made.
 */
public interface State {
    /** Writes an app's own state. */
    @FunctionalInterface
    interface Saver {
        /** Writes the state as it is now. */
        void save(DataOutputStream out) throws IOException;
    }

    /** Reads an app's own state. */
    @FunctionalInterface
    interface Loader {
        /** Replaces the state with what the {@link Saver} wrote. The bytes have passed their checksum. */
        void load(DataInputStream in) throws IOException;
    }

    /** A saved {@code long}. */
    interface LongValue {
        /** The value. */
        long get();

        /** Replaces the value. */
        void set(long value);

        /** Adds to the value. */
        default void add(long amount) {
            set(get() + amount);
        }
    }

    /** A saved {@code double}. */
    interface DoubleValue {
        /** The value. */
        double get();

        /** Replaces the value. */
        void set(double value);

        /** Adds to the value. */
        default void add(double amount) {
            set(get() + amount);
        }
    }

    /**
     * A saved record.
     *
     * @param <R> its class
     */
    interface Value<R> {
        /** The record. */
        R get();

        /** Replaces the record. */
        void set(R value);
    }

    /** Names the meaning of the state. Change it when old checkpoints must not be used. */
    State version(String version);

    /** Says that the state is only valid on the model of GPU, and the API, that made it. Otherwise it is portable. */
    State deviceBound();

    /**
     * Adds a test that the state must pass before each save, and after the last step. If it fails, the state goes
     * back to the last checkpoint, or the job starts over if it has none. The job fails after three rollbacks in a row.
     */
    State check(BooleanSupplier valid);

    /** A device array. It starts as zeros, and the initializer runs only if its initial contents are needed. */
    default <A> DeviceArray<A> array(
            String name, ElementType<A> type, long count, Consumer<DeviceArray<A>> initializer) {
        return padded(name, type, count, count, initializer);
    }

    /**
     * A device array of {@code paddedCount} elements, of which the first {@code count} are saved. The padding is
     * tuning: its size may depend on the device, and a restart makes it zeros.
     */
    <A> DeviceArray<A> padded(
            String name, ElementType<A> type, long count, long paddedCount, Consumer<DeviceArray<A>> initializer);

    /** A device array that starts as zeros. */
    default <A> DeviceArray<A> array(String name, ElementType<A> type, long count) {
        return array(name, type, count, array -> {});
    }

    /** A device array of {@code float}, each made from its index. */
    default DeviceArray<float[]> floats(String name, long count, LongToDoubleFunction initial) {
        return array(
                name, ElementType.FLOAT, count, a -> a.setAll((to, i, n) -> to[i] = (float) initial.applyAsDouble(n)));
    }

    /** A device array of {@code double}, each made from its index. */
    default DeviceArray<double[]> doubles(String name, long count, LongToDoubleFunction initial) {
        return array(name, ElementType.DOUBLE, count, a -> a.setAll((to, i, n) -> to[i] = initial.applyAsDouble(n)));
    }

    /** A device array of {@code int} or {@code uint}, each the low 32 bits of a value made from its index. */
    default DeviceArray<int[]> ints(String name, long count, LongUnaryOperator initial) {
        return array(name, ElementType.INT, count, a -> a.setAll((to, i, n) -> to[i] = (int) initial.applyAsLong(n)));
    }

    /** A device array of {@code long} or {@code ulong}, each made from its index. */
    default DeviceArray<long[]> longs(String name, long count, LongUnaryOperator initial) {
        return array(name, ElementType.LONG, count, a -> a.setAll((to, i, n) -> to[i] = initial.applyAsLong(n)));
    }

    /**
     * A host array of {@code byte}, {@code short}, {@code int}, {@code long}, {@code float} or {@code double}. It is
     * restored in place.
     *
     * @return the same array
     */
    <A> A host(String name, A array);

    /** A single {@code long}. */
    default LongValue longValue(String name, long initial) {
        long[] cell = host(name, new long[] {initial});
        return new LongValue() {
            @Override
            public long get() {
                return cell[0];
            }

            @Override
            public void set(long value) {
                cell[0] = value;
            }
        };
    }

    /** A single {@code double}. */
    default DoubleValue doubleValue(String name, double initial) {
        double[] cell = host(name, new double[] {initial});
        return new DoubleValue() {
            @Override
            public double get() {
                return cell[0];
            }

            @Override
            public void set(double value) {
                cell[0] = value;
            }
        };
    }

    /**
     * A record. Its components may be primitives, arrays of numbers, strings, enums, {@code BigInteger}s and records
     * of these, and none may be null. A checkpoint is used only if their names and types are unchanged.
     */
    <R extends Record> Value<R> record(String name, R initial);

    /** A random generator that goes on after a restart as if there had been none. One thread may use it at a time. */
    default RandomGenerator random(String name, long seed) {
        long[] cell = host(name, new long[] {seed});
        return () -> {
            // SplitMix64, whose whole state is a counter with this stride.
            long next = new SplittableRandom(cell[0]).nextLong();
            cell[0] += 0x9E3779B97F4A7C15L;
            return next;
        };
    }

    /**
     * Hits of one element each, which become the output of this name.
     *
     * @param capacity how many the device can hold between two collections; it may differ from one start to the next
     */
    default <A> Hits<A> hits(String logicalName, ElementType<A> type, int capacity) {
        return hits(logicalName, type, capacity, 1);
    }

    /** Hits of {@code width} elements each, for a kernel that appends a vector or a struct. */
    <A> Hits<A> hits(String logicalName, ElementType<A> type, int capacity, int width);

    /** State in the app's own format, of any size. */
    void bytes(String name, Saver saver, Loader loader);

    /** An output file that the app appends to. */
    AppendedOutput appended(String logicalName);

    /**
     * Ends the declarations and applies the restart rule. Calling it again changes nothing.
     *
     * @return whether the state came from a checkpoint
     */
    boolean restore();
}
