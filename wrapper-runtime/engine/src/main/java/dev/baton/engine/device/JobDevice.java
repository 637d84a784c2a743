package dev.baton.engine.device;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.Device;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.JobStopped;
import dev.baton.Program;
import dev.baton.Source;
import dev.baton.device.DeviceInfo;
import dev.baton.engine.cache.FlatSource;
import dev.baton.engine.cache.KernelCache;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Session;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Log;
import dev.baton.rules.FaultRule.Blame;
import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.os.Platform;
import dev.baton.shims.os.SignalGuard;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A job's device. It opens when it is first needed. This class wires its parts together, and any thread may call it. */
public final class JobDevice implements Device, AutoCloseable {
    private final Log log;
    private final DeviceFaults faults;
    private final DeviceMemory memory;
    private final DeviceSelector selector;
    private final ApiChoice choice;
    private final ModuleLoader loader;
    private final DeviceParts parts;
    private final Watchdog watchdog;
    private final DriverGate gate;
    private final Runnable stopWatching;
    private final List<String> sources = new ArrayList<>();
    private final Set<List<String>> tunedSources = new HashSet<>();
    private final Map<List<String>, GpuProgram> programs = new HashMap<>();

    /**
     * A device that is not open yet.
     *
     * @param lastApi the checkpoint's API, which is preferred where both would do
     * @param end is told when the device decides the job's outcome
     */
    public JobDevice(Session session, Optional<Api> lastApi, Consumer<Outcome> end) {
        log = session.log();
        Clock clock = session.clock();
        faults = new DeviceFaults(session.faults(), session.slot(), log, end);
        watchdog = watchdog(session);
        memory = new DeviceMemory(faults);
        SignalGuard signals = SignalGuard.get();
        Platform platform = session.platform();
        selector = new DeviceSelector(
                session.info(),
                log,
                session.accounts(),
                faults,
                context -> new Pacer(new ContextQueue(context, platform, signals), watchdog, clock));
        choice = new ApiChoice(selector, memory, log, lastApi);
        Path cache = session.info()
                .projectDirectory()
                .map(project -> project.resolve("baton_kernels"))
                .orElse(session.slot().state("kernels"));
        loader = new ModuleLoader(new KernelCache(cache, KernelCache.MAX_BYTES), watchdog, log, clock);
        gate = new DriverGate(watchdog, faults, this::judge, signals::restore);
        parts = new DeviceParts(
                gate,
                choice::open,
                memory,
                new Transfers(),
                new Reductions(this, this::ownProgram),
                new Requirements(faults));
        stopWatching = session.timers().onTick(() -> {
            // A driver's own threads can take a handler at any time.
            signals.restore();
            watchdog.check();
        });
    }

    private static Watchdog watchdog(Session session) {
        try {
            return new Watchdog(
                    session.accounts()::running,
                    () -> session.clock().nanos() / 1e9,
                    session.faults().setbacks().count(),
                    seconds -> session.exit()
                            .now(session.faults()
                                    .judge(
                                            Blame.COMPUTER,
                                            "The GPU has not answered for " + Math.round(seconds) + " s")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private BatonException judge(GpuException error) {
        OpenDevice device = choice.current();
        return faults.judge(
                error,
                memory.declared(),
                device != null && device.info().gpu() ? device.pacer().stalledSeconds() : 0);
    }

    /**
     * Judges an exception that has left the app. If JOCL or JCuda threw it, for a call on a raw handle, the job ends as
     * it would for that error in a call of Baton's. Any other exception changes nothing.
     */
    public void appThrew(Throwable problem) {
        OpenDevice device = choice.current();
        Set<Throwable> seen = new HashSet<>();
        try {
            for (Throwable cause = problem; cause != null && seen.add(cause); cause = cause.getCause()) {
                Throwable raw = cause;
                if (device != null && gate.usable()) {
                    gate.run(() -> device.context().translate(raw).ifPresent(this::judge));
                }
            }
        } catch (JobStopped judged) {
            // The outcome has been passed on, and the app has already been unwound.
        }
    }

    /** Rules the other API out. */
    public void require(Api api) {
        gate.run(() -> choice.require(api));
    }

    @Override
    public Program compile(Source source, Source... alternatives) {
        List<FlatSource> offered = new ArrayList<>(List.of(FlatSource.of(source)));
        for (Source alternative : alternatives) {
            offered.add(FlatSource.of(alternative));
        }
        List<String> texts = new ArrayList<>();
        offered.forEach(flat -> texts.addAll(List.of(flat.text(), flat.source().options())));
        boolean tuned =
                offered.stream().anyMatch(flat -> !flat.source().tuning().isEmpty());
        return gate.call(() -> {
            // How many tunings of a program an app tries may depend on the device.
            boolean tried = tuned
                    ? !tunedSources.add(texts) || Collections.indexOfSubList(sources, texts) >= 0
                    : tunedSources.contains(texts);
            if (!tried) {
                sources.addAll(texts);
            }
            return program(offered);
        });
    }

    /** A program of Baton's own, to which no checkpoint is tied. */
    private Program ownProgram(List<Source> alternatives) {
        List<FlatSource> offered = alternatives.stream().map(FlatSource::of).toList();
        return gate.call(() -> program(offered));
    }

    private GpuProgram program(List<FlatSource> offered) {
        List<String> key = new ArrayList<>();
        offered.forEach(flat -> key.addAll(
                List.of(flat.source().name(), flat.text(), flat.source().allOptions())));
        GpuProgram program = programs.get(key);
        if (program == null) {
            program = new GpuProgram(parts, loader, log, offered);
            choice.add(program);
            programs.put(key, program);
        }
        return program;
    }

    @Override
    public <A> GpuArray<A> array(ElementType<A> type, long count) {
        return new GpuArray<>(new ArrayStorage(parts, "", type, count, count), type);
    }

    /** An array for a checkpoint, which holds its first {@code count} elements. It takes no memory until it is used. */
    public <A> GpuArray<A> array(
            String name, ElementType<A> type, long count, long paddedCount, Consumer<DeviceArray<A>> initializer) {
        GpuArray<A> array = new GpuArray<>(new ArrayStorage(parts, name, type, count, paddedCount), type);
        array.storage.initializeWith(() -> initializer.accept(array));
        return array;
    }

    @Override
    public <A> DeviceArray<A> copyOf(A values) {
        GpuArray<A> array = array(ElementType.of(values), java.lang.reflect.Array.getLength(values));
        array.write(0, values);
        return array;
    }

    @Override
    public DeviceInfo info() {
        return gate.call(choice::announce);
    }

    @Override
    public Limits limits() {
        return gate.call(() -> {
            choice.announce();
            Gpu.Facts card = choice.open().gpu().facts();
            GpuContext.Limits limits = choice.open().context().limits();
            return new Limits(
                    limits.computeUnits(),
                    limits.groupSize(),
                    limits.localBytes(),
                    card.maxAllocation(),
                    card.memory(),
                    limits.doubles(),
                    limits.extensions());
        });
    }

    @Override
    public void require(boolean met, String need) {
        if (!met) {
            throw gate.call(() -> parts.requirements().lacks(choice.open(), need));
        }
    }

    /** All the devices that were found when this one was chosen, itself among them. */
    public List<DeviceInfo> found() {
        return gate.call(() -> {
            choice.open();
            return selector.found();
        });
    }

    @Override
    public void finish() {
        if (inUse()) {
            gate.run(() -> parts.pacer().drain());
        }
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return gate.call(() -> choice.open().unwrap(choice.open().context(), type));
    }

    /** Marks the end of a step, where the queue's length is bounded. */
    public void stepped(BooleanSupplier interrupted) {
        OpenDevice device = choice.current();
        if (device != null && device.pacer().wantsStep()) {
            gate.run(() -> choice.open().pacer().stepped(interrupted));
        }
    }

    /** Marks all the work that has been queued so far. */
    public Pacer.Batch mark() {
        return gate.quickly(() -> parts.pacer().mark());
    }

    /** Waits for marked work while later work goes on, and returns the clock's time at which it was seen to be done. */
    public long await(Pacer.Batch marked) {
        return gate.quickly(() -> parts.pacer().await(marked));
    }

    /** Whether it has been opened. */
    public boolean inUse() {
        return choice.current() != null;
    }

    /** The text and options of every program so far. */
    public List<String> sources() {
        return gate.call(() -> List.copyOf(sources));
    }

    /** Frees all the device's memory. The queue is drained first, because drivers crash on exit with work in flight. */
    @Override
    public void close() {
        gate.close(() -> {
            OpenDevice device = choice.current();
            if (device != null) {
                log.line("device memory: " + memory.mostDeclared() + " bytes at most");
                GpuContext context = device.context();
                try (context) {
                    if (!faults.halted()) {
                        device.pacer().drain();
                        // A queue that was not drained may still read this memory.
                        parts.transfers().close();
                    }
                } catch (GpuException e) {
                    log.warning("the device failed while it was being closed: " + e.getMessage());
                }
            }
        });
        stopWatching.run();
    }
}
