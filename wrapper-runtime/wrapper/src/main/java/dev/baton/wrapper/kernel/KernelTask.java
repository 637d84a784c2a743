package dev.baton.wrapper.kernel;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.Device;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.Hits;
import dev.baton.Job;
import dev.baton.Output;
import dev.baton.State;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Runs a {@code <kernel_task>}. */
public final class KernelTask implements Baton.App {
    /** Set by a rehearsal, to show up a kernel that relies on what a scratch buffer held before the step. */
    public static final String POISON = "BATON_POISON_SCRATCH";

    private final KernelSpec spec;
    private final Map<String, DeviceArray<?>> arrays = new HashMap<>();

    public KernelTask(KernelSpec spec) {
        this.spec = spec;
    }

    /** Throws for what is wrong whatever the inputs, so that the tasks before this one do not run in vain. */
    public static void checkAhead(KernelSpec task) {
        for (KernelSpec.Param param : task.params()) {
            if (param.value().isEmpty()) {
                throw new BatonException("the parameter --" + param.name()
                        + " is missing from the command line, and has no default in job.xml, line " + param.line());
            }
        }
        Plan.of(task, name -> Optional.empty());
    }

    @Override
    public void run(Job job) throws IOException {
        Map<String, Output> outputs = new HashMap<>();
        for (Buffer buffer : spec.buffers()) {
            if (!buffer.output().isEmpty()) {
                checkFolder(job, buffer.output(), buffer.line());
                outputs.put(buffer.name(), job.output(buffer.output()));
            }
        }
        for (KernelSpec.Hits hits : spec.hits()) {
            checkFolder(job, hits.output(), hits.line());
        }
        Plan plan = Plan.of(spec, name -> Optional.of(job.input(name)));
        Device device = spec.api().isPresent() ? job.device(spec.api().get()) : job.device();
        State state = job.state().version(spec.digest());
        if (spec.deviceBound()) {
            state.deviceBound();
        }
        List<DeviceArray<?>> poisoned = new ArrayList<>();
        for (Buffer buffer : spec.buffers()) {
            Plan.Sized sized = plan.sized(buffer).orElseThrow();
            DeviceArray<?> array = buffer.scratch()
                    ? device.array(buffer.type().element(), sized.count())
                    : declare(state, buffer.name(), buffer.type().element(), sized);
            arrays.put(buffer.name(), array);
            if (buffer.scratch() && System.getenv(POISON) != null) {
                poisoned.add(array);
            }
        }
        for (KernelSpec.Hits hits : spec.hits()) {
            declare(state, hits, hits.type().element(), plan);
        }
        Binder binder = new Binder(plan, device, arrays);
        for (KernelSpec.Program program : spec.programs()) {
            binder.compile(program, plan.options(program.options()).orElseThrow(), job::resolve);
        }
        new TaskLoop(spec, plan, binder, arrays, poisoned).run(job);
        for (Buffer buffer : spec.buffers()) {
            DeviceArray<?> array = Objects.requireNonNull(arrays.get(buffer.name()));
            Plan.Sized sized = plan.sized(buffer).orElseThrow();
            Output output = outputs.get(buffer.name());
            if (output != null) {
                output.write(stream -> {
                    stream.write(ArrayFile.header(buffer, sized.shape(), sized.input()));
                    array.writeTo(stream);
                });
            }
        }
    }

    /** An output that could never be written fails the job before any work is done. */
    private static void checkFolder(Job job, String output, int line) throws IOException {
        Path folder = Durable.directoryOf(job.resolve(output));
        if (!Disk.isDirectory(folder)) {
            throw KernelSpec.error(line, "the directory " + folder + " for the output " + output + " is missing");
        }
    }

    private static <A> DeviceArray<A> declare(State state, String name, ElementType<A> type, Plan.Sized sized) {
        return sized.input().isEmpty()
                ? state.array(name, type, sized.count())
                : state.array(name, type, sized.count(), sized.input().get()::readInto);
    }

    private <A> void declare(State state, KernelSpec.Hits list, ElementType<A> type, Plan plan) {
        int capacity = plan.value(list.capacity()).orElseThrow().intValue();
        int width = plan.value(list.width()).orElseThrow().intValue();
        Hits<A> hits;
        try {
            hits = state.hits(list.output(), type, capacity, width);
        } catch (IllegalArgumentException e) {
            throw KernelSpec.error(list.line(), String.valueOf(e.getMessage()));
        }
        if (!list.type().isUnsigned() && !list.type().isReal()) {
            hits.lines(KernelTask::signed);
        }
        arrays.put(list.name(), hits.values());
        arrays.put(KernelSpec.counterOf(list.name()), hits.counter());
    }

    private static String signed(Object hit) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < Array.getLength(hit); i++) {
            line.append(i == 0 ? "" : " ").append(Array.getLong(hit, i));
        }
        return line.toString();
    }
}
