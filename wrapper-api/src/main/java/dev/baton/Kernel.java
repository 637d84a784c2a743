package dev.baton;

import java.util.List;

/**
 * A kernel with its size and arguments. Each setting stays until it is changed, and returns this kernel. Threads that
 * launch at the same time need a kernel each.
 */
public interface Kernel {
    /**
     * The argument for a {@code local} pointer. A CUDA C kernel with {@code extern __shared__} memory takes one last.
     *
     * @param type the type of the elements
     * @param count how many each work-group gets
     */
    record Local(ElementType<?> type, int count) {}

    /** Sets the number of work items, in one to three dimensions. */
    Kernel over(long... global);

    /** Sets the size of a work-group, which must divide the number of work items. Otherwise it is the kernel's
     * {@code reqd_work_group_size}, or the driver's choice. */
    Kernel groups(long... local);

    /**
     * Sets all the arguments: each a {@link DeviceArray}, a {@link Local} or a boxed number of exactly the
     * parameter's type.
     *
     * @throws BatonException if they do not match the kernel's parameters
     */
    Kernel with(Object... arguments);

    /** Replaces one argument, counted from 0, with the same checks as {@link #with}. */
    Kernel set(int index, Object argument);

    /**
     * Queues one run. It sleeps if the device already has enough to do.
     *
     * @throws IllegalStateException if another thread has replaced a setting that this one made for the launch
     */
    void launch();

    /** The raw handle: JOCL's {@code cl_kernel} or JCuda's {@code CUfunction}. Baton still owns it. */
    <T> T unwrap(Class<T> type);

    /** The parameters' types, such as {@code uint}, {@code float4} or {@code float*}. One that is not known is empty. */
    List<String> parameterTypes();
}
