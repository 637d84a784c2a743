package dev.baton.testkit;

import dev.baton.engine.client.SharedMemory;

/** One status message from a job. Times are in seconds. */
public record Report(double cpu, double checkpointCpu, double fraction, String message) {
    static final Report NONE = new Report(0, 0, 0, "");

    /** Reads a status message. */
    public static Report parse(String message) {
        return new Report(
                SharedMemory.number(message, "current_cpu_time"),
                SharedMemory.number(message, "checkpoint_cpu_time"),
                SharedMemory.number(message, "fraction_done"),
                message);
    }
}
