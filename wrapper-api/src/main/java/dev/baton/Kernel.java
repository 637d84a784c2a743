package dev.baton;

import java.time.Duration;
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

    /** The type of {@link #NULL}. */
    enum Null {
        /** The only one. */
        POINTER
    }

    /**
     * What the device allows this kernel.
     *
     * @param groupSize the most work items in a work-group
     * @param groupMultiple what a work-group's size is best a multiple of
     * @param localMemory the bytes of local memory that it uses beside its arguments
     */
    record Limits(int groupSize, int groupMultiple, long localMemory) {}

    /** The argument for a null {@code global} or {@code constant} pointer. */
    Null NULL = Null.POINTER;

    /** Sets the number of work items, in one to three dimensions. */
    Kernel over(long... global);

    /** The same, rounded up to whole work-groups, for a kernel that skips the surplus. Without a group size, Baton picks one. */
    Kernel cover(long... global);

    /** Sets the global offset: the unsigned number of the first work item on each axis. CUDA C has none. */
    Kernel from(long... offset);

    /** Sets the size of a work-group, which must divide the number of work items. Otherwise it is the kernel's
     * {@code reqd_work_group_size}, or the driver's choice. */
    Kernel groups(long... local);

    /**
     * Sets all the arguments: each a {@link DeviceArray}, {@link #NULL}, a {@link Local}, a {@link Struct} or a boxed
     * number of exactly the parameter's type.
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

    /**
     * Launches it on an idle device, waits, and returns how long it took, to within 2% or 0.1 ms. Some drivers compile
     * at the first launch of each size, so time a second.
     */
    Duration time();

    /** What the device allows it. */
    Limits limits();

    /** The raw handle: JOCL's {@code cl_kernel} or JCuda's {@code CUfunction}. Baton still owns it. */
    <T> T unwrap(Class<T> type);

    /** The parameters' types, such as {@code uint}, {@code float4} or {@code float*}. One that is not known is empty. */
    List<String> parameterTypes();
}
