package dev.baton.shims.opencl;

import dev.baton.shims.gpu.BuildOptions;
import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuException.Kind;
import dev.baton.shims.gpu.GpuModule;
import dev.baton.shims.gpu.KernelInfo;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntSupplier;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/** An OpenCL context and its queue. */
final class ClContext implements GpuContext {
    final cl_device_id device;
    final cl_context context;
    final cl_command_queue queue;
    private final ClDevice whole;
    private final Set<Release> releases = new LinkedHashSet<>();
    private @Nullable cl_command_queue sideQueue;
    private long subBufferAlignment;

    /** One of the {@code clRelease*} calls. */
    interface Release extends IntSupplier {}

    ClContext(ClDevice whole, cl_device_id device) {
        this.whole = whole;
        this.device = device;
        context = whole.newContext(device);
        queue = newQueue(context, device);
    }

    @SuppressWarnings("deprecation") // The newer call does not exist in OpenCL 1.2 drivers.
    private static cl_command_queue newQueue(cl_context context, cl_device_id device) {
        return ClErrors.create("clCreateCommandQueue", code -> CL.clCreateCommandQueue(context, device, 0, code));
    }

    /** A second queue, for reads that must not wait behind kernels. */
    cl_command_queue sideQueue() {
        if (sideQueue == null) {
            cl_command_queue made = newQueue(context, device);
            releaseOnClose(() -> CL.clReleaseCommandQueue(made));
            sideQueue = made;
        }
        return sideQueue;
    }

    /** PoCL makes a kernel's code at its first launch, but that of every kernel when it is asked for a binary. */
    boolean compilesAllForBinary() {
        return whole.facts().platform().equals("Portable Computing Language");
    }

    long subBufferAlignment() {
        if (subBufferAlignment == 0) {
            subBufferAlignment = whole.info(CL.CL_DEVICE_MEM_BASE_ADDR_ALIGN).number() / Byte.SIZE;
        }
        return subBufferAlignment;
    }

    @Override
    public Limits limits() {
        Query units = (size, value, sizeOut) ->
                CL.clGetDeviceInfo(device, CL.CL_DEVICE_MAX_COMPUTE_UNITS, size, value, sizeOut);
        Set<String> extensions =
                new TreeSet<>(List.of(whole.info(CL.CL_DEVICE_EXTENSIONS).text().split(" +")));
        extensions.remove("");
        return new Limits(
                (int) units.number(),
                (int) whole.info(CL.CL_DEVICE_MAX_WORK_GROUP_SIZE).number(),
                whole.info(CL.CL_DEVICE_LOCAL_MEM_SIZE).number(),
                extensions.contains("cl_khr_fp64")
                        || whole.info(CL.CL_DEVICE_DOUBLE_FP_CONFIG).number() > 0,
                Collections.unmodifiableSet(extensions));
    }

    /** Makes a release call early, unless it has been made. */
    void releaseNow(Release release, String call) {
        if (releases.remove(release)) {
            check(call, release);
        }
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

    void check(String call, IntSupplier action) {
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
    public ClMemory allocate(long bytes) {
        return new ClMemory(
                this,
                ClErrors.create(
                        "clCreateBuffer", code -> CL.clCreateBuffer(context, CL.CL_MEM_READ_WRITE, bytes, null, code)),
                bytes);
    }

    @Override
    public void finish() {
        check("clFinish", () -> CL.clFinish(queue));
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
}
