package dev.baton.tool.deploy;

import dev.baton.tool.rehearsal.Measurements;

/**
 * What a workunit may use, and what its plan class reserves.
 *
 * @param seconds how long the rehearsed workunit ran
 */
record Limits(long memory, long disk, double seconds, double cpuShare, long gpuMebibytes) {
    private static final long LEAST_GPU_MEBIBYTES = 256;
    private static final double HOUR = 3600;

    /** For an app that was never rehearsed. */
    static final Limits GUESSED = new Limits(1_000_000_000, 1_000_000_000, HOUR, 1, LEAST_GPU_MEBIBYTES);

    /** A GPU's driver takes host memory that a rehearsal on another device does not show. */
    private static final long LEAST_MEMORY_WITH_GPU = 500_000_000;

    static Limits of(Measurements measured, boolean gpu) {
        return new Limits(
                Math.max(measured.memoryBound(), gpu ? LEAST_MEMORY_WITH_GPU : 0),
                measured.diskBound(),
                Math.max(1, measured.seconds()),
                // On a CPU device, the kernels' own time counts as CPU time.
                Math.max(0.01, measured.gpu() ? measured.cpuShare() : Math.min(1, measured.cpuShare())),
                // The driver and the desktop take their part of a card.
                LEAST_GPU_MEBIBYTES + (measured.deviceMemory() >> 20) * 5 / 4);
    }

    /**
     * {@code rsc_fpops_est}. The speeds are about those that a scheduler assumes until it has timed some jobs: a
     * benchmark of 5 GFLOPS for a core, and ten times that for a GPU.
     */
    long estimate(boolean gpu) {
        return Math.round(seconds * (gpu ? 5e10 : 5e9));
    }

    /**
     * {@code rsc_fpops_bound}. A client ends a job after this divided by the speed that it was told. Even at a fast
     * card's peak, that leaves an hour, or ten times the rehearsal.
     */
    double bound(boolean gpu) {
        return Math.max(HOUR, 10 * seconds) * (gpu ? 1e14 : 1e12);
    }

    /** {@code delay_bound}: a week, or enough for a computer that is far slower and often off. */
    long delay() {
        return Math.round(Math.max(7 * 24 * HOUR, 50 * seconds));
    }
}
