package dev.baton;

/** Compiled kernels. */
public interface Program {
    /**
     * A new instance of a kernel, with its own size and arguments.
     *
     * @throws BatonException if the program has no such kernel
     */
    Kernel kernel(String name);

    /** The raw handle: JOCL's {@code cl_program} or JCuda's {@code CUmodule}. Baton still owns it. */
    <T> T unwrap(Class<T> type);
}
