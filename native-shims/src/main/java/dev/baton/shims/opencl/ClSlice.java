package dev.baton.shims.opencl;

import org.jocl.CL;
import org.jocl.cl_buffer_region;

/**
 * A part of a buffer, as a kernel's argument. A sub-buffer must start at a multiple of an alignment that differs between
 * devices. Any other part is a buffer of its own, which is copied in before each launch and out after it.
 */
final class ClSlice {
    final ClMemory argument;
    private final ClMemory whole;
    private final long offset;
    private final boolean copied;

    ClSlice(ClContext owner, ClMemory whole, long offset, long bytes) {
        this.whole = whole;
        this.offset = offset;
        copied = offset % owner.subBufferAlignment() != 0;
        argument = copied
                ? owner.allocate(bytes)
                : new ClMemory(
                        owner,
                        ClErrors.create(
                                "clCreateSubBuffer",
                                code -> CL.clCreateSubBuffer(
                                        whole.handle,
                                        CL.CL_MEM_READ_WRITE,
                                        CL.CL_BUFFER_CREATE_TYPE_REGION,
                                        new cl_buffer_region(offset, bytes),
                                        code)),
                        bytes);
        whole.slices.add(this);
    }

    boolean is(ClMemory memory, long start, long bytes) {
        return whole.equals(memory) && offset == start && argument.size() == bytes;
    }

    void beforeLaunch() {
        if (copied) {
            argument.copy(0, argument.size(), whole, offset);
        }
    }

    void afterLaunch() {
        if (copied) {
            whole.copy(offset, argument.size(), argument, 0);
        }
    }

    /** The driver keeps a buffer for as long as queued work uses it. */
    void close() {
        whole.slices.remove(this);
        argument.close();
    }
}
