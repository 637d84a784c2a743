package dev.baton.engine.device;

import java.util.Arrays;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A kernel's sizes and arguments, each in a numbered place. Setting and launching are separate calls, so two threads
 * that share a kernel could launch with each other's values. This remembers what each thread has set since its own last
 * launch, so that such a launch is refused.
 */
final class SharedSettings {
    private final @Nullable Object[] values;
    private @Nullable Map<Thread, @Nullable Object[]> ofOtherThreads;
    private Thread lastThread = Thread.currentThread();
    private @Nullable Object[] ofLastThread;

    SharedSettings(int places) {
        values = new Object[places];
        ofLastThread = new Object[places];
    }

    @Nullable
    Object get(int place) {
        return values[place];
    }

    /** Returns whether the value is new. */
    boolean set(int place, Object value) {
        boolean changed = !same(value, values[place]);
        values[place] = value;
        ofThisThread()[place] = value;
        return changed;
    }

    private static boolean same(Object value, @Nullable Object other) {
        return value instanceof long[] size ? Arrays.equals(size, (long[]) other) : value.equals(other);
    }

    /** Whether all that this thread has set since it last asked is still so. */
    @SuppressWarnings("ReferenceEquality")
    boolean confirm() {
        @Nullable Object[] expected = ofThisThread();
        boolean intact = true;
        for (int i = 0; i < values.length; i++) {
            intact &= expected[i] == null || expected[i] == values[i] || same(expected[i], values[i]);
            expected[i] = null;
        }
        return intact;
    }

    @SuppressWarnings("ReferenceEquality")
    private @Nullable Object[] ofThisThread() {
        if (lastThread != Thread.currentThread()) {
            if (ofOtherThreads == null) {
                ofOtherThreads = new WeakHashMap<>();
            }
            ofOtherThreads.put(lastThread, ofLastThread);
            lastThread = Thread.currentThread();
            ofLastThread = ofOtherThreads.getOrDefault(lastThread, new Object[values.length]);
        }
        return ofLastThread;
    }
}
