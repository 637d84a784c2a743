package dev.baton.shims.gpu;

/** A driver's error, with what it means for a job. */
public final class GpuException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Whose fault it is. */
    public enum Kind {
        /** The program, or the way that it was called, is wrong. */
        PROGRAM,
        /** The code is for a newer driver or another card. */
        UNSUPPORTED,
        /** There is not enough free memory at the moment. */
        OUT_OF_MEMORY,
        /** The device has stopped answering. */
        DEVICE_LOST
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
