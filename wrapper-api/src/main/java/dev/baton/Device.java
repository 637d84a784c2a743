package dev.baton;

import dev.baton.device.DeviceInfo;
import java.util.Set;

/**
 * The job's GPU, or an OpenCL CPU device where it has none. If the GPU is missing, lost or out of memory, any method
 * of this and of its arrays and kernels may postpone the job by throwing {@link JobStopped}.
 * Any thread may call them: the calls take turns, and all work goes into one queue.
 */
public interface Device {
    /**
     * What a device offers.
     *
     * @param computeUnits its compute units, or multiprocessors
     * @param groupSize the most work items in a work-group; a kernel may allow fewer
     * @param localMemory the bytes of local memory for a work-group
     * @param largestArray the most bytes that one array is sure to get
     * @param memory the bytes of global memory
     * @param doubles whether kernels can use double precision
     * @param extensions its OpenCL extensions; on CUDA, those that OpenCL C has as PTX
     */
    record Limits(
            int computeUnits,
            int groupSize,
            long localMemory,
            long largestArray,
            long memory,
            boolean doubles,
            Set<String> extensions) {}
    /**
     * Compiles a program, or takes it from the cache. Further sources are alternatives to the first: the one that
     * suits the card is used. A job uses one API, which all its programs must have a source for. Arrays and
     * programs that were made earlier follow, if a later program needs the other API.
     *
     * @throws BatonException with the compiler's log, if it does not compile
     */
    Program compile(Source source, Source... alternatives);

    /** An array of zeros that is not saved: for constants and scratch space. */
    <A> DeviceArray<A> array(ElementType<A> type, long count);

    /** An array that is not saved, holding a copy of this Java array. */
    <A> DeviceArray<A> copyOf(A values);

    /** Which device this is. */
    DeviceInfo info();

    /** What it offers. Give the compiler anything that follows from this as {@link Source#tuning}. */
    Limits limits();

    /**
     * Fails the job unless a need is met, and tells the volunteer what the card lacks.
     *
     * @param need words that can follow "This task needs", such as {@code "double precision"}
     * @throws BatonException if it is not met
     */
    void require(boolean met, String need);

    /** Waits until every launch so far has run. */
    void finish();

    /**
     * A raw handle: JOCL's {@code cl_context}, {@code cl_command_queue} or {@code cl_device_id}, or JCuda's
     * {@code CUcontext}, {@code CUstream} or {@code CUdevice}. Baton still owns it. Work that the app queues on this
     * queue or stream is paced and waited for like any launch.
     */
    <T> T unwrap(Class<T> type);
}
