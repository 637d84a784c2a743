package dev.baton.device;

import java.util.List;
import java.util.OptionalInt;

/** Which device a job has been given, before any driver is asked. */
public sealed interface Assignment {
    /** Where the assignment came from, in words for the log. */
    String source();

    /**
     * A GPU in the client's numbering.
     *
     * @param type BOINC's name for the vendor; empty if it was not given
     * @param number the GPU's number within that vendor
     * @param openclIndex its index among an OpenCL platform's GPUs, if that was given
     * @param hasOpencl false if the client says that it has no OpenCL
     * @param further the numbers of a multi-GPU job's other GPUs
     * @param source where this came from
     */
    record ByClient(
            String type, int number, OptionalInt openclIndex, boolean hasOpencl, List<Integer> further, String source)
            implements Assignment {}

    /**
     * A device that the project or the user named with {@code --device}.
     *
     * @param number its number in {@link DeviceRule#cards}
     * @param gpuOnly whether a CPU device with that number is refused, as it is under a client
     * @param source where this came from
     */
    record ByNumber(int number, boolean gpuOnly, String source) implements Assignment {}

    /**
     * The client gave the job no GPU.
     *
     * @param source where this came from
     */
    record NoGpu(String source) implements Assignment {}

    /**
     * There is no client, and nothing names a device.
     *
     * @param source where this came from
     */
    record Free(String source) implements Assignment {}

    /** The GPU's number, if one was assigned. */
    default OptionalInt gpuNumber() {
        if (this instanceof ByClient gpu) {
            return OptionalInt.of(gpu.number());
        }
        return this instanceof ByNumber named ? OptionalInt.of(named.number()) : OptionalInt.empty();
    }

    /** BOINC's name for the vendor; empty if it was not given. */
    default String gpuType() {
        return this instanceof ByClient gpu ? gpu.type() : "";
    }
}
