package dev.baton;

/** A fault that fails the job, with a message that names the cause. */
public final class BatonException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** A fault with no underlying exception. */
    public BatonException(String message) {
        super(message);
    }

    /** A fault that another exception caused. */
    public BatonException(String message, Throwable cause) {
        super(message, cause);
    }
}
