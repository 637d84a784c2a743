package dev.baton.wrapper.kernel;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.Device;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.Job;
import dev.baton.Kernel;
import dev.baton.Output;
import dev.baton.Program;
import dev.baton.Source;
import dev.baton.State;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import dev.baton.wrapper.jobxml.KernelSpec.Launch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/** Runs a {@code <kernel_task>}. */
public final class KernelTask implements Baton.App {
    /** Set by a rehearsal, to show up a kernel that relies on what a scratch buffer held before the step. */
    public static final String POISON = "BATON_POISON_SCRATCH";

    private final KernelSpec spec;
    private final Map<String, DeviceArray<?>> arrays = new HashMap<>();
    private final Map<String, ArrayFile> inputs = new HashMap<>();

    /** A kernel that is ready to run, and the places where it takes the step's number. */
    private static final class Bound {
        private final Kernel kernel;
        private final int[] stepAt;

        Bound(Kernel kernel, int[] stepAt) {
            this.kernel = kernel;
            this.stepAt = stepAt;
        }
    }

    public KernelTask(KernelSpec spec) {
        this.spec = spec;
    }

    @Override
    public void run(Job job) throws IOException {
        Map<String, Output> outputs = new HashMap<>();
        for (Buffer buffer : spec.buffers()) {
            if (!buffer.output().isEmpty()) {
                outputs.put(buffer.name(), output(job, buffer));
            }
        }
        Device device = spec.api().isPresent() ? job.device(spec.api().get()) : job.device();
        State state = job.state().version(spec.digest());
        if (spec.deviceBound()) {
            state.deviceBound();
        }
        List<DeviceArray<?>> poisoned = new ArrayList<>();
        for (Buffer buffer : spec.buffers()) {
            DeviceArray<?> array = buffer.scratch()
                    ? device.array(buffer.type(), buffer.count())
                    : declare(job, buffer, buffer.type());
            arrays.put(buffer.name(), array);
            if (buffer.scratch() && System.getenv(POISON) != null) {
                poisoned.add(array);
            }
        }
        List<Source> sources = spec.sources().stream()
                .map(name -> Source.files(name, job::resolve).options(spec.options()))
                .toList();
        Program program = device.compile(
                sources.get(0), sources.subList(1, sources.size()).toArray(new Source[0]));
        Bound[] setup = bind(program, spec.setup());
        Bound[] step = bind(program, spec.launches());
        Bound[] finish = bind(program, spec.finish());
        if (!state.restore()) {
            launch(setup, 0, List.of());
        }
        job.loop(spec.steps(), number -> launch(step, number, poisoned));
        launch(finish, spec.steps(), poisoned);
        for (Buffer buffer : spec.buffers()) {
            DeviceArray<?> array = Objects.requireNonNull(arrays.get(buffer.name()));
            Output output = outputs.get(buffer.name());
            if (output != null) {
                output.write(stream -> {
                    stream.write(ArrayFile.header(buffer, Optional.ofNullable(inputs.get(buffer.name()))));
                    array.writeTo(stream);
                });
            }
        }
    }

    /** Asks for an output before any work is done, so that one which could never be written fails the job at once. */
    private static Output output(Job job, Buffer buffer) throws IOException {
        Path folder = Durable.directoryOf(job.resolve(buffer.output()));
        if (!Disk.isDirectory(folder)) {
            throw new BatonException("job.xml, line " + buffer.line() + ": the directory " + folder + " for the output "
                    + buffer.output() + " is missing");
        }
        return job.output(buffer.output());
    }

    private <A> DeviceArray<A> declare(Job job, Buffer buffer, ElementType<A> type) {
        if (buffer.input().isEmpty()) {
            return job.state().array(buffer.name(), type, buffer.count());
        }
        ArrayFile file = ArrayFile.check(buffer, job.input(buffer.input()));
        inputs.put(buffer.name(), file);
        return job.state().array(buffer.name(), type, buffer.count(), file::readInto);
    }

    private Bound[] bind(Program program, List<Launch> launches) {
        return launches.stream().map(launch -> bind(program, launch)).toArray(Bound[]::new);
    }

    private Bound bind(Program program, Launch launch) {
        List<Object> words = launch.arguments();
        Object[] arguments = words.stream()
                .map(word -> word.equals(KernelSpec.STEP)
                        ? (Object) 0L
                        : word instanceof String name ? arrays.get(name) : word)
                .toArray();
        try {
            Kernel kernel =
                    program.kernel(launch.kernel()).over(sizes(launch.global())).with(arguments);
            return new Bound(
                    launch.local().isEmpty() ? kernel : kernel.groups(sizes(launch.local())),
                    IntStream.range(0, words.size())
                            .filter(at -> words.get(at).equals(KernelSpec.STEP))
                            .toArray());
        } catch (BatonException e) {
            throw new BatonException("job.xml, line " + launch.line() + ": " + e.getMessage(), e);
        }
    }

    private static long[] sizes(List<Long> sizes) {
        return sizes.stream().mapToLong(Long::longValue).toArray();
    }

    private static void launch(Bound[] launches, long step, List<DeviceArray<?>> poisoned) {
        for (int i = 0; i < poisoned.size(); i++) {
            poisoned.get(i).fill((byte) 0xA5);
        }
        for (Bound launch : launches) {
            for (int at : launch.stepAt) {
                launch.kernel.set(at, step);
            }
            launch.kernel.launch();
        }
    }
}
