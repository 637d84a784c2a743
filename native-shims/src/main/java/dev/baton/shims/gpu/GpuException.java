package dev.baton.shims.gpu;

/** A driver's error, with what it means for a job. */
public final class GpuException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What is known about its cause. */
    public enum Kind {
        /** The program does not compile, or the driver refused a call for its arguments. */
        PROGRAM,
        /** The code is for a newer driver or another card. */
        UNSUPPORTED,
        /** There is not enough free memory at the moment. */
        OUT_OF_MEMORY,
        /** The device or its driver has stopped working. */
        DEVICE_LOST,
        /** Queued work failed. A faulty kernel looks the same as a reset that another program, or a sleep, caused. */
        RUN_TIME,
        /** As {@link #RUN_TIME}, but at a buffer's first use it means that there is no memory for it. */
        OUT_OF_RESOURCES,
        /** The display's watchdog ended one of this program's kernels. */
        TIMED_OUT
    }

    private final Kind kind;

    public GpuException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }
}
