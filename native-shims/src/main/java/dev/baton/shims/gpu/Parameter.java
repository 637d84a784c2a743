package dev.baton.shims.gpu;

/**
 * A kernel's parameter.
 *
 * @param type the OpenCL name of its type, or of what it points to; any other text if that is not known
 */
public record Parameter(Kind kind, String type, String name) {
    /** How a parameter is passed. */
    public enum Kind {
        BUFFER,
        LOCAL,
        SCALAR,
        /** Eight bytes, which may be a pointer or an integer. */
        WORD,
        /** Something that Baton has no argument for. */
        UNSUPPORTED,
        /** The driver does not tell. */
        UNKNOWN
    }
}
