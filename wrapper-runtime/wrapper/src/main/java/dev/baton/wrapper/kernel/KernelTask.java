package dev.baton.wrapper.kernel;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.Device;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.Job;
import dev.baton.Output;
import dev.baton.State;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import java.io.IOException;
import java.math.BigInteger;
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
    private final List<DeviceArray<?>> poisoned = new ArrayList<>();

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
                outputs.put(buffer.name(), output(job, buffer));
            }
        }
        Plan plan = Plan.of(spec, name -> Optional.of(job.input(name)));
        Device device = spec.api().isPresent() ? job.device(spec.api().get()) : job.device();
        State state = job.state().version(spec.digest());
        if (spec.deviceBound()) {
            state.deviceBound();
        }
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
        Binder binder = new Binder(plan, device, arrays);
        for (KernelSpec.Program program : spec.programs()) {
            binder.compile(program, plan.options(program.options()).orElseThrow(), job::resolve);
        }
        compute(job, plan, binder);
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

    private void compute(Job job, Plan plan, Binder binder) {
        BoundLaunch[] setup = binder.bind(spec.setup(), plan.setupSpan());
        BoundLaunch[] step = binder.bind(spec.launches(), plan.stepSpan());
        BoundLaunch[] finish = binder.bind(spec.finish(), plan.finishSpan());
        Map<String, BigInteger> values = plan.values();
        BigInteger steps = plan.value(spec.steps()).orElseThrow();
        if (!job.state().restore()) {
            values.put(KernelSpec.STEP, BigInteger.ZERO);
            launch(setup, values);
        }
        job.loop(steps.longValue(), number -> {
            values.put(KernelSpec.STEP, BigInteger.valueOf(number));
            launch(step, values);
        });
        values.put(KernelSpec.STEP, steps);
        launch(finish, values);
    }

    /** Asks for an output before any work is done, so that one which could never be written fails the job at once. */
    private static Output output(Job job, Buffer buffer) throws IOException {
        Path folder = Durable.directoryOf(job.resolve(buffer.output()));
        if (!Disk.isDirectory(folder)) {
            throw KernelSpec.error(
                    buffer.line(), "the directory " + folder + " for the output " + buffer.output() + " is missing");
        }
        return job.output(buffer.output());
    }

    private static <A> DeviceArray<A> declare(State state, String name, ElementType<A> type, Plan.Sized sized) {
        return sized.input().isEmpty()
                ? state.array(name, type, sized.count())
                : state.array(name, type, sized.count(), sized.input().get()::readInto);
    }

    private void launch(BoundLaunch[] launches, Map<String, BigInteger> values) {
        for (int i = 0; i < poisoned.size(); i++) {
            poisoned.get(i).fill((byte) 0xA5);
        }
        for (BoundLaunch launch : launches) {
            launch.launch(values);
        }
    }
}
