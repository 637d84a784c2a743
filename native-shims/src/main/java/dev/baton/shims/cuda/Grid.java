package dev.baton.shims.cuda;

import dev.baton.shims.gpu.GpuException;

/** The blocks of a launch, and the threads of each. */
record Grid(int blocksX, int blocksY, int blocksZ, int threadsX, int threadsY, int threadsZ) {
    static final int WARP = 32;
    private static final int MAX_BLOCK_Z = 64;
    private static final long[] MAX_GRID = {Integer.MAX_VALUE, 65_535, 65_535};

    /** Blocks of a given size, as many as cover the work items. */
    static Grid of(long[] global, long[] local) {
        long[] items = threeAxes(global);
        long[] threads = threeAxes(local);
        int[] blocks = new int[3];
        for (int axis = 0; axis < 3; axis++) {
            long count = (items[axis] - 1) / threads[axis] + 1;
            if (count > MAX_GRID[axis] || threads[axis] > Integer.MAX_VALUE) {
                throw new GpuException(
                        GpuException.Kind.PROGRAM,
                        items[axis] + " work items in groups of " + threads[axis]
                                + " are more than CUDA allows on axis " + axis);
            }
            blocks[axis] = (int) count;
        }
        return new Grid(blocks[0], blocks[1], blocks[2], (int) threads[0], (int) threads[1], (int) threads[2]);
    }

    /**
     * Blocks that divide the size exactly, unless the kernel is guarded against surplus threads on axis 0. Each axis
     * first gets the least that keeps its grid within the limit. The rest goes to the earliest axes.
     */
    static Grid choose(long[] global, int maxBlock, boolean guarded) {
        long[] items = threeAxes(global);
        long[] most = {maxBlock, maxBlock, MAX_BLOCK_Z};
        long[] threads = {1, 1, 1};
        for (int axis = 0; axis < 3; axis++) {
            for (long size = most[axis]; size >= 1 && items[axis] / size <= MAX_GRID[axis]; size--) {
                threads[axis] = items[axis] % size == 0 ? size : threads[axis];
            }
        }
        for (int axis = 0; axis < 3; axis++) {
            long room =
                    Math.max(1, Math.min(most[axis], maxBlock / (threads[(axis + 1) % 3] * threads[(axis + 2) % 3])));
            long exact = Math.max(threads[axis], divisor(items[axis], (int) room));
            threads[axis] = axis == 0 && guarded && exact % WARP != 0 ? Math.min(items[0], room) : exact;
        }
        return of(items, threads);
    }

    int threads() {
        return threadsX * threadsY * threadsZ;
    }

    /** Whether there are many blocks, none of which fills half a warp. */
    boolean wasteful() {
        return threads() < WARP / 2 && (double) blocksX * blocksY * blocksZ > WARP;
    }

    private static long[] threeAxes(long[] sizes) {
        long[] all = {1, 1, 1};
        System.arraycopy(sizes, 0, all, 0, sizes.length);
        return all;
    }

    /** The largest divisor up to a limit, and a whole number of warps if possible. */
    private static int divisor(long items, int limit) {
        int stride = items % WARP == 0 && limit >= WARP ? WARP : 1;
        int size = limit / stride * stride;
        while (items % size != 0) {
            size -= stride;
        }
        return size;
    }
}
