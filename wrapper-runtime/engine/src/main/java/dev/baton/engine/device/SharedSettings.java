package dev.baton.engine.device;

import java.util.Arrays;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A kernel's sizes and arguments, each in a numbered place. Setting and launching are separate calls, so two threads
 * that share a kernel could launch with each other's values. This remembers what each thread has set since its own last
 * launch, so that such a launch is refused. While one thread has the kernel to itself, that takes a number for each place.
 */
final class SharedSettings {
    private final @Nullable Object[] values;

    /** For each place, the turn in which it was last set. A turn ends at a launch, or when another thread comes. */
    private final long[] setIn;

    private long turn = 1;
    private Thread lastThread = Thread.currentThread();

    /** What each thread had set, and not launched with, when another came. */
    private @Nullable Map<Thread, @Nullable Object[]> interrupted;

    SharedSettings(int places) {
        values = new Object[places];
        setIn = new long[places];
    }

    @Nullable
    Object get(int place) {
        return values[place];
    }

    /** Returns whether the value is new. */
    boolean set(int place, Object value) {
        takeOver();
        boolean changed = !same(value, values[place]);
        values[place] = value;
        setIn[place] = turn;
        return changed;
    }

    private static boolean same(Object value, @Nullable Object other) {
        return value instanceof long[] size ? Arrays.equals(size, (long[]) other) : value.equals(other);
    }

    /** Whether all that this thread has set since it last asked is still so. */
    boolean confirm() {
        takeOver();
        @Nullable Object[] expected = interrupted == null ? null : interrupted.remove(lastThread);
        boolean intact = true;
        for (int i = 0; expected != null && i < values.length; i++) {
            intact &= expected[i] == null || setIn[i] == turn || same(expected[i], values[i]);
        }
        turn++;
        return intact;
    }

    @SuppressWarnings("ReferenceEquality")
    private void takeOver() {
        if (lastThread != Thread.currentThread()) {
            endTurn();
        }
    }

    private void endTurn() {
        if (interrupted == null) {
            interrupted = new WeakHashMap<>();
        }
        @Nullable Object[] expected = interrupted.computeIfAbsent(lastThread, thread -> new Object[values.length]);
        for (int i = 0; i < values.length; i++) {
            expected[i] = setIn[i] == turn ? values[i] : expected[i];
        }
        lastThread = Thread.currentThread();
        turn++;
    }
}
