package dev.baton.shims.gpu;

/**
 * A kernel's parameter.
 *
 * @param type the OpenCL name of its type, or of what it points to; never a typedef's name for a
 *     number or a vector
 * @param bytes the size of a struct or a vector that is passed by value; 0 if it is none, or that is not known
 */
public record Parameter(Kind kind, String type, String name, int bytes) {
    public Parameter(Kind kind, String type, String name) {
        this(kind, type, name, 0);
    }

    public Parameter withBytes(int size) {
        return new Parameter(kind, type, name, size);
    }
    /** A parameter whose type is spelt as an OpenCL compiler reports it, such as {@code unsigned int*}. */
    public static Parameter ofOpenCl(Kind kind, String reported, String name) {
        String type = reported.replace("*", "")
                .replaceAll("\\b(const|volatile|restrict|signed) ", "")
                .replace("unsigned ", "u")
                .replaceAll(" __attribute__\\(\\(ext_vector_type\\((\\d+)\\)\\)\\)", "$1")
                .strip();
        return new Parameter(type.matches("image[123]d\\w*_t|sampler_t") ? Kind.UNSUPPORTED : kind, type, name);
    }

    /** How a parameter is passed. */
    public enum Kind {
        BUFFER,
        LOCAL,
        /** A number, a vector or a struct. */
        SCALAR,
        /** Eight bytes, which may be a pointer or an integer. */
        WORD,
        /** Something that Baton has no argument for. */
        UNSUPPORTED,
        /** The driver does not tell. */
        UNKNOWN
    }
}
