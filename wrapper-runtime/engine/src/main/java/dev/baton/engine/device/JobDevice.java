package dev.baton.engine.device;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.Device;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.JobStopped;
import dev.baton.Kernel;
import dev.baton.Message;
import dev.baton.Program;
import dev.baton.Source;
import dev.baton.device.Choice;
import dev.baton.device.DeviceInfo;
import dev.baton.device.DeviceRule;
import dev.baton.engine.cache.FlatSource;
import dev.baton.engine.cache.KernelCache;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Session;
import dev.baton.engine.io.Text;
import dev.baton.rules.FaultRule.Blame;
import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuMemory;
import dev.baton.shims.gpu.GpuModule;
import dev.baton.shims.gpu.Parameter;
import dev.baton.shims.os.NativeBlock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A job's device. It opens when it is first needed, and turns each driver fault into the job's outcome. */
public final class JobDevice implements Device, AutoCloseable {
    private final Session session;
    private final Optional<Api> lastApi;
    private final Consumer<Outcome> end;
    private final Watchdog watchdog;
    private final Runnable stopWatching;
    private final List<String> sources = new ArrayList<>();
    private Optional<Api> required = Optional.empty();
    private @Nullable OpenDevice open;
    private @Nullable NativeBlock transfers;
    private @Nullable Error halt;
    private long declaredBytes;
    private boolean faulty;
    private boolean closed;

    /**
     * A device that is not open yet.
     *
     * @param lastApi the checkpoint's API, which is preferred where both would do
     * @param end is told when the device decides the job's outcome
     */
    public JobDevice(Session session, Optional<Api> lastApi, Consumer<Outcome> end) {
        this.session = session;
        this.lastApi = lastApi;
        this.end = end;
        int setbacks;
        try {
            setbacks = session.faults().setbacks().count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        watchdog = new Watchdog(
                session.accounts()::running,
                () -> System.nanoTime() / 1e9,
                setbacks,
                seconds -> session.exit()
                        .now(session.faults()
                                .judge(Blame.COMPUTER, "The GPU has not answered for " + Math.round(seconds) + " s")));
        stopWatching = session.timers().onTick(watchdog::check);
    }

    /** Rules the other API out. */
    public void require(Api api) {
        if (open != null ? open.info().api() != api : required.isPresent() && required.get() != api) {
            throw new IllegalStateException("the job cannot change to " + api + ": ask for it before using the device");
        }
        required = Optional.of(api);
    }

    @Override
    public Program compile(Source source, Source... alternatives) {
        List<FlatSource> offered = new ArrayList<>(List.of(FlatSource.of(source)));
        for (Source alternative : alternatives) {
            offered.add(FlatSource.of(alternative));
        }
        for (FlatSource flat : offered) {
            sources.add(flat.text());
            sources.add(flat.source().options());
        }
        OpenDevice device = open(Programs.apis(offered, lastApi), offered);
        Path cache = session.info()
                .projectDirectory()
                .map(project -> project.resolve("baton_kernels"))
                .orElse(session.slot().state("kernels"));
        watchdog.unfamiliar(true);
        GpuModule module = call(
                () -> new Programs(device, new KernelCache(cache, KernelCache.MAX_BYTES), session.log()).load(offered));
        return new Program() {
            @Override
            public Kernel kernel(String name) {
                List<Parameter> parameters = module.kernels().get(name);
                if (parameters == null) {
                    throw new BatonException(source.name() + " has no kernel named " + name + ", only "
                            + module.kernels().keySet());
                }
                return new GpuKernel(
                        JobDevice.this,
                        device.pacer(),
                        new Signature(name, parameters),
                        call(() -> module.function(name)));
            }

            @Override
            public <T> T unwrap(Class<T> type) {
                return call(() -> module.unwrap(type));
            }
        };
    }

    @Override
    public <A> GpuArray<A> array(ElementType<A> type, long count) {
        return array("", type, count, array -> {});
    }

    /** An array that takes no memory until it is used. */
    public <A> GpuArray<A> array(String name, ElementType<A> type, long count, Consumer<DeviceArray<A>> initializer) {
        if (count < 1 || count > 1L << 56) {
            throw new IllegalArgumentException("an array cannot have " + count + " elements");
        }
        declaredBytes += count * type.bytes();
        return new GpuArray<>(this, name, type, count, initializer);
    }

    @Override
    public <A> DeviceArray<A> copyOf(A values) {
        GpuArray<A> array = array(ElementType.of(values), java.lang.reflect.Array.getLength(values));
        array.write(0, values);
        return array;
    }

    @Override
    public DeviceInfo info() {
        return open().info();
    }

    @Override
    public void finish() {
        OpenDevice device = open;
        if (device != null) {
            run(device.pacer()::drain);
        }
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return call(() -> open().context().unwrap(type));
    }

    /** Marks the end of a step, where the queue's length is bounded. */
    public void stepped(BooleanSupplier interrupted) {
        OpenDevice device = open;
        if (device != null && device.pacer().batchFull()) {
            run(() -> device.pacer().endBatch(interrupted));
        }
    }

    /** Whether it has been opened. */
    public boolean inUse() {
        return open != null;
    }

    /** The text and options of every program so far. */
    public List<String> sources() {
        return sources;
    }

    OpenDevice open() {
        return open != null
                ? open
                : open(
                        lastApi.equals(Optional.of(Api.CUDA)) ? List.of(Api.CUDA, Api.OPENCL) : List.of(Api.values()),
                        List.of());
    }

    private OpenDevice open(List<Api> possible, List<FlatSource> offered) {
        if (open == null) {
            open = call(() -> choose(required.map(List::of).orElse(possible), offered));
        }
        return open;
    }

    private OpenDevice choose(List<Api> apis, List<FlatSource> offered) {
        Inventory inventory = Inventory.of(Inventory.apisFor(session.info().assignment(), apis));
        Choice choice = DeviceRule.choose(session.info().assignment(), inventory.devices(), apis);
        if (!(choice instanceof Choice.Use use)) {
            boolean mayReturn = choice instanceof Choice.Refusal refusal
                    && refusal.kind() == Choice.Kind.MISSING
                    && !session.info().standalone();
            throw mayReturn ? setback(choice.reason()) : new BatonException(choice.reason());
        }
        Gpu gpu = inventory.gpu(use.device());
        if (apis.size() > 1
                && use.device().api() == Api.CUDA
                && !offered.isEmpty()
                && Programs.usable(gpu, offered).isEmpty()) {
            // The same card may still take another of the sources, through OpenCL.
            return choose(List.of(Api.OPENCL), offered);
        }
        session.log().line(use.toString());
        session.accounts().usesGpu(use.device().gpu());
        try {
            GpuContext context = gpu.open(session.info().cores());
            return new OpenDevice(use.device(), gpu, context, new Pacer(context, watchdog));
        } catch (GpuException e) {
            // None of the job's code has run, so whatever the driver calls it, the job is not to blame.
            throw e.kind() == GpuException.Kind.OUT_OF_MEMORY
                    ? e
                    : setback("The GPU cannot be opened: " + e.getMessage());
        }
    }

    GpuMemory allocate(long bytes) {
        OpenDevice device = open();
        String model = device.gpu().facts().model();
        if (declaredBytes > device.gpu().facts().memory()) {
            throw tooLarge("This task needs " + Text.size(declaredBytes) + " of GPU memory, and " + model + " has only "
                    + Text.size(device.gpu().facts().memory()));
        }
        return call(() -> {
            try {
                return device.context().allocate(bytes);
            } catch (GpuException e) {
                // Some drivers allow more than the limit that they state, so it only explains a refusal.
                if (bytes > device.gpu().facts().maxAllocation()) {
                    throw tooLarge("This task needs one buffer of " + Text.size(bytes) + ", and " + model
                            + " allows only " + Text.size(device.gpu().facts().maxAllocation()));
                }
                throw e;
            }
        });
    }

    void released(long bytes) {
        declaredBytes -= bytes;
    }

    /** The buffer through which arrays pass to and from Java. */
    ByteBuffer transferBuffer() {
        if (transfers == null) {
            transfers = new NativeBlock(1 << 20);
        }
        return transfers.buffer();
    }

    void run(Runnable action) {
        enter();
        try {
            action.run();
        } catch (GpuException e) {
            throw fault(e);
        } finally {
            exit();
        }
    }

    <T> T call(Supplier<T> action) {
        enter();
        try {
            return action.get();
        } catch (GpuException e) {
            throw fault(e);
        } finally {
            exit();
        }
    }

    void enter() {
        if (closed) {
            throw new IllegalStateException("the job is closed, and its device with it");
        } else if (halt != null) {
            throw halt;
        }
        watchdog.enter();
    }

    void exit() {
        watchdog.exit();
    }

    boolean usable() {
        return !closed && halt == null;
    }

    /** Returns the error for a fault in the program, and unwinds the job for any other. */
    RuntimeException fault(GpuException e) {
        faulty = true;
        return switch (e.kind()) {
            case PROGRAM, UNSUPPORTED -> new BatonException(String.valueOf(e.getMessage()), e);
            case DEVICE_LOST -> setback("The GPU was lost: " + e.getMessage());
            case OUT_OF_MEMORY ->
                setback("Not enough free GPU memory"
                        + (declaredBytes > 0 ? ": this task needs " + Text.size(declaredBytes) : "") + " ("
                        + e.getMessage() + ")");
        };
    }

    private RuntimeException setback(String reason) {
        end.accept(session.faults().judge(Blame.COMPUTER, reason));
        halt = new JobStopped(reason);
        throw halt;
    }

    private BatonException tooLarge(String reason) {
        end.accept(new Outcome.Failed(Outcome.CHILD_FAILED, Message.notice(reason)));
        return new BatonException(reason);
    }

    /** Frees all the device's memory. The queue is drained first, because drivers crash on exit with work in flight. */
    @Override
    public void close() {
        OpenDevice device = open;
        if (device != null && !closed) {
            watchdog.enter();
            try {
                if (!faulty) {
                    device.pacer().drain();
                }
            } catch (GpuException e) {
                session.log().line("the device failed while it was being closed: " + e.getMessage());
            } finally {
                device.context().close();
                watchdog.exit();
            }
        }
        closed = true;
        stopWatching.run();
        if (transfers != null) {
            transfers.close();
        }
    }
}
