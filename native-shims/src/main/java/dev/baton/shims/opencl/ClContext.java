package dev.baton.shims.opencl;

import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.gpu.GpuMemory;
import dev.baton.shims.gpu.GpuModule;
import dev.baton.shims.gpu.Parameter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_device_partition_property;
import org.jocl.cl_event;
import org.jocl.cl_mem;

/** An OpenCL context and its queue. */
final class ClContext implements GpuContext {
    final cl_device_id device;
    final cl_context context;
    final cl_command_queue queue;
    final ClErrors errors;
    private final Set<Runnable> releases = new LinkedHashSet<>();

    private ClContext(cl_device_id device, cl_context context, cl_command_queue queue, ClErrors errors) {
        this.device = device;
        this.context = context;
        this.queue = queue;
        this.errors = errors;
    }

    @SuppressWarnings("deprecation") // The newer call does not exist in OpenCL 1.2 drivers.
    static ClContext open(ClDevice whole, int cores) {
        ClErrors errors = new ClErrors(whole);
        cl_device_id device = whole.facts().gpu() ? whole.id : limited(whole, cores);
        int[] code = new int[1];
        cl_context context = errors.newContext(device, code);
        errors.checkAllocation(code[0], "clCreateContext");
        cl_command_queue queue = CL.clCreateCommandQueue(context, device, 0, code);
        errors.checkAllocation(code[0], "clCreateCommandQueue");
        return new ClContext(device, context, queue, errors);
    }

    private static cl_device_id limited(ClDevice whole, int cores) {
        long units = whole.info(CL.CL_DEVICE_MAX_COMPUTE_UNITS).number();
        cl_device_partition_property equally = new cl_device_partition_property();
        equally.addProperty(CL.CL_DEVICE_PARTITION_EQUALLY, cores);
        cl_device_id[] parts = new cl_device_id[(int) Math.max(1, units / cores)];
        return cores < units
                        && ClDevice.succeeds(() -> CL.clCreateSubDevices(whole.id, equally, parts.length, parts, null))
                ? parts[0]
                : whole.id;
    }

    void releaseOnClose(Runnable release) {
        releases.add(release);
    }

    @Override
    public GpuModule compile(Language language, String name, String text, String options) {

        return ClModule.compile(this, name, text, options);
    }

    @Override
    public GpuModule load(byte[] binary, Map<String, List<Parameter>> kernels) {
        return ClModule.load(this, binary, kernels);
    }

    @Override
    public GpuMemory allocate(long bytes) {
        int[] code = new int[1];
        cl_mem memory = CL.clCreateBuffer(context, CL.CL_MEM_READ_WRITE, bytes, null, code);
        errors.checkAllocation(code[0], "clCreateBuffer");
        Memory buffer = new Memory(memory, bytes);
        releaseOnClose(buffer.release);
        return buffer;
    }

    @Override
    public Marker mark() {
        cl_event event = new cl_event();
        errors.check(CL.clEnqueueMarkerWithWaitList(queue, 0, null, event), "clEnqueueMarkerWithWaitList");
        errors.check(CL.clFlush(queue), "clFlush");
        int[] status = new int[1];
        Pointer toStatus = Pointer.to(status);
        return new Marker() {
            @Override
            public boolean reached() {
                errors.check(
                        CL.clGetEventInfo(event, CL.CL_EVENT_COMMAND_EXECUTION_STATUS, Sizeof.cl_int, toStatus, null),
                        "clGetEventInfo");
                errors.check(Math.min(0, status[0]), "a kernel");
                return status[0] == CL.CL_COMPLETE;
            }

            @Override
            public void close() {
                CL.clReleaseEvent(event);
            }
        };
    }

    @Override
    public List<Object> handles() {
        return List.of(context, queue, device);
    }

    @Override
    public void close() {
        releases.forEach(Runnable::run);
        releases.clear();
        CL.clReleaseCommandQueue(queue);
        CL.clReleaseContext(context);
    }

    /** A buffer. */
    final class Memory implements GpuMemory {
        final cl_mem handle;
        private final long size;
        private final Runnable release;

        private Memory(cl_mem handle, long size) {
            this.handle = handle;
            this.size = size;
            release = () -> CL.clReleaseMemObject(handle);
        }

        @Override
        public void read(long offset, ByteBuffer into) {
            errors.check(
                    CL.clEnqueueReadBuffer(
                            queue, handle, true, offset, into.remaining(), Pointer.toBuffer(into), 0, null, null),
                    "clEnqueueReadBuffer");
        }

        @Override
        public void write(long offset, ByteBuffer from) {
            errors.check(
                    CL.clEnqueueWriteBuffer(
                            queue, handle, true, offset, from.remaining(), Pointer.toBuffer(from), 0, null, null),
                    "clEnqueueWriteBuffer");
        }

        @Override
        public void fill(byte value) {
            // Some drivers fill one pattern at a time, so use the longest that divides the size.
            byte[] pattern = new byte[(int) Math.min(16, Long.lowestOneBit(size))];
            Arrays.fill(pattern, value);
            errors.check(
                    CL.clEnqueueFillBuffer(queue, handle, Pointer.to(pattern), pattern.length, 0, size, 0, null, null),
                    "clEnqueueFillBuffer");
        }

        @Override
        public List<Object> handles() {
            return List.of(handle);
        }

        @Override
        public void close() {
            if (releases.remove(release)) {
                release.run();
            }
        }
    }
}
