package dev.baton.engine.device;

import dev.baton.BatonException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The work items of a launch.
 *
 * @param roundUp whether {@code global} may grow to whole groups
 * @param group null if any will do
 * @param offset null for none
 */
@SuppressWarnings("ArrayRecordComponent") // These go to the driver at every change, and nobody alters them.
record LaunchSize(long[] global, boolean roundUp, long @Nullable [] group, long @Nullable [] offset) {
    private static final long[][] USUAL_GROUPS = {{256}, {16, 16}, {8, 8, 4}};

    static double items(long[] size) {
        double items = 1;
        for (long count : size) {
            items *= count;
        }
        return items;
    }

    /** The size for the driver: with the group that the kernel requires, rounded up, and checked. */
    LaunchSize settle(Signature kernel, int largestGroup) {
        long[] local = kernel.groupFor(global.length, group);
        local = local == null && roundUp ? usualGroup(largestGroup) : local;
        long[] items = roundUp ? global.clone() : global;
        for (int axis = 0; local != null && axis < items.length; axis++) {
            if (local.length == items.length && roundUp) {
                items[axis] = Math.addExact(items[axis], Math.floorMod(-items[axis], local[axis]));
            } else if (local.length != items.length || items[axis] % local[axis] != 0) {
                throw new BatonException("the kernel " + kernel.kernel() + " has groups of " + Arrays.toString(local)
                        + ", which do not divide its size of " + Arrays.toString(items));
            }
        }
        if (offset != null && offset.length != items.length) {
            throw new BatonException("the kernel " + kernel.kernel() + " has the offset " + Arrays.toString(offset)
                    + " and the size " + Arrays.toString(items) + ", which differ in their number of axes");
        }
        return new LaunchSize(items, false, local, offset);
    }

    private long[] usualGroup(int largest) {
        long[] usual = USUAL_GROUPS[global.length - 1].clone();
        for (int axis = usual.length - 1; axis >= 0; axis--) {
            while (usual[axis] > 1 && items(usual) > largest) {
                usual[axis] /= 2;
            }
        }
        return usual;
    }
}
