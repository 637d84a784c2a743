package dev.baton.shims.opencl;

import dev.baton.shims.gpu.BuildOptions;
import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuException.Kind;
import dev.baton.shims.gpu.GpuMemory;
import dev.baton.shims.gpu.GpuModule;
import dev.baton.shims.gpu.KernelInfo;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntSupplier;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_event;
import org.jocl.cl_mem;

/** An OpenCL context and its queue. */
final class ClContext implements GpuContext {
    final cl_device_id device;
    final cl_context context;
    final cl_command_queue queue;
    private final ClDevice whole;
    private final Set<Release> releases = new LinkedHashSet<>();

    /** One of the {@code clRelease*} calls. */
    interface Release extends IntSupplier {}

    @SuppressWarnings("deprecation") // The newer call does not exist in OpenCL 1.2 drivers.
    ClContext(ClDevice whole, cl_device_id device) {
        this.whole = whole;
        this.device = device;
        cl_context made = whole.newContext(device);
        context = made;
        queue = ClErrors.create("clCreateCommandQueue", code -> CL.clCreateCommandQueue(made, device, 0, code));
    }

    void releaseOnClose(Release release) {
        releases.add(release);
    }

    /** Checks a call that uses the queue. */
    void check(int code, String call) {
        if (code != CL.CL_SUCCESS) {
            throw error(code, call);
        }
    }

    private void check(String call, IntSupplier action) {
        check(ClErrors.code(action), call);
    }

    /** Drivers give a failed kernel and a lost device the same codes. A device that refuses a new context is lost. */
    private GpuException error(int code, String call) {
        GpuException error = ClErrors.error(code, call);
        if (error.kind() == Kind.RUN_TIME || error.kind() == Kind.OUT_OF_RESOURCES) {
            try {
                cl_context trial = whole.newContext(whole.id);
                ClErrors.check(ClErrors.code(() -> CL.clReleaseContext(trial)), "clReleaseContext");
            } catch (GpuException refusal) {
                return new GpuException(
                        refusal.kind() == Kind.OUT_OF_MEMORY ? Kind.OUT_OF_MEMORY : Kind.DEVICE_LOST,
                        error.getMessage() + ", and then " + refusal.getMessage());
            }
        }
        return error;
    }

    @Override
    public Optional<GpuException> translate(Throwable thrown) {
        return thrown instanceof CLException raw && raw.getStatus() < 0
                ? Optional.of(error(raw.getStatus(), "the app's own OpenCL call"))
                : Optional.empty();
    }

    @Override
    public GpuModule compile(Language language, String name, String text, String options) {
        return ClModule.compile(this, name, text, new BuildOptions(options));
    }

    @Override
    public GpuModule load(byte[] binary, String options, Map<String, KernelInfo> kernels) {
        return ClModule.load(this, binary, new BuildOptions(options), kernels);
    }

    @Override
    public GpuMemory allocate(long bytes) {
        Memory buffer = new Memory(
                ClErrors.create(
                        "clCreateBuffer", code -> CL.clCreateBuffer(context, CL.CL_MEM_READ_WRITE, bytes, null, code)),
                bytes);
        releaseOnClose(buffer.release);
        return buffer;
    }

    @Override
    public Marker mark() {
        cl_event event = new cl_event();
        check("clEnqueueMarkerWithWaitList", () -> CL.clEnqueueMarkerWithWaitList(queue, 0, null, event));
        check("clFlush", () -> CL.clFlush(queue));
        int[] status = new int[1];
        Pointer toStatus = Pointer.to(status);
        IntSupplier query =
                () -> CL.clGetEventInfo(event, CL.CL_EVENT_COMMAND_EXECUTION_STATUS, Sizeof.cl_int, toStatus, null);
        return new Marker() {
            @Override
            public boolean reached() {
                check("clGetEventInfo", query);
                check(Math.min(0, status[0]), "a kernel");
                return status[0] == CL.CL_COMPLETE;
            }

            @Override
            public void close() {
                check("clReleaseEvent", () -> CL.clReleaseEvent(event));
            }
        };
    }

    @Override
    public List<Object> handles() {
        return List.of(context, queue, device);
    }

    @Override
    public void close() {
        releaseOnClose(() -> CL.clReleaseCommandQueue(queue));
        releaseOnClose(() -> CL.clReleaseContext(context));
        int worst = CL.CL_SUCCESS;
        for (Release release : releases) {
            worst = Math.min(worst, ClErrors.code(release));
        }
        releases.clear();
        ClErrors.check(worst, "releasing the context");
    }

    /** A buffer. */
    final class Memory implements GpuMemory {
        final cl_mem handle;
        private final long size;
        private final Release release;

        private Memory(cl_mem handle, long size) {
            this.handle = handle;
            this.size = size;
            release = () -> CL.clReleaseMemObject(handle);
        }

        @Override
        public void read(long offset, ByteBuffer into) {
            check(
                    "clEnqueueReadBuffer",
                    () -> CL.clEnqueueReadBuffer(
                            queue, handle, true, offset, into.remaining(), Pointer.toBuffer(into), 0, null, null));
        }

        @Override
        public void write(long offset, ByteBuffer from) {
            check(
                    "clEnqueueWriteBuffer",
                    () -> CL.clEnqueueWriteBuffer(
                            queue, handle, true, offset, from.remaining(), Pointer.toBuffer(from), 0, null, null));
        }

        @Override
        public void fill(byte value) {
            // Some drivers fill one pattern at a time, so use the longest that divides the size.
            byte[] pattern = new byte[(int) Math.min(16, Long.lowestOneBit(size))];
            Arrays.fill(pattern, value);
            check(
                    "clEnqueueFillBuffer",
                    () -> CL.clEnqueueFillBuffer(
                            queue, handle, Pointer.to(pattern), pattern.length, 0, size, 0, null, null));
        }

        @Override
        public List<Object> handles() {
            return List.of(handle);
        }

        @Override
        public void close() {
            if (releases.remove(release)) {
                check("clReleaseMemObject", release);
            }
        }
    }
}
