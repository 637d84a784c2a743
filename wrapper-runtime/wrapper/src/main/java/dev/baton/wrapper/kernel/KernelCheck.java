package dev.baton.wrapper.kernel;

import dev.baton.Api;
import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.Device;
import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.Job;
import dev.baton.engine.io.Disk;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import dev.baton.wrapper.jobxml.KernelSpec.Launch;
import dev.baton.wrapper.jobxml.KernelSpec.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Compiles a {@code <kernel_task>} and fits its launches to their kernels, as a run would, but launches nothing. */
public final class KernelCheck implements Baton.App {
    /**
     * What a check adds to.
     *
     * @param notes what was checked, and what could not be
     */
    public record Findings(List<String> errors, List<String> notes) {}

    private final KernelSpec spec;
    private final Api api;
    private final Function<String, Path> finder;
    private final Findings findings;

    /** {@code finder} gives the path behind a logical name. */
    public KernelCheck(KernelSpec spec, Api api, Function<String, Path> finder, Findings findings) {
        this.spec = spec;
        this.api = api;
        this.finder = finder;
        this.findings = findings;
    }

    /** The task's inputs that are there, by their logical names. */
    public static Map<String, Path> inputsAtHand(KernelSpec task, Function<String, Path> finder) throws IOException {
        Map<String, Path> inputs = new HashMap<>();
        for (Buffer buffer : task.buffers()) {
            if (!buffer.input().isEmpty() && Disk.exists(finder.apply(buffer.input()))) {
                inputs.put(buffer.input(), finder.apply(buffer.input()));
            }
        }
        return inputs;
    }

    @Override
    public void run(Job job) throws IOException {
        Map<String, Path> inputs = inputsAtHand(spec, finder);
        Plan plan = Plan.of(spec, name -> Optional.ofNullable(inputs.get(name)));
        Device device = job.device(api);
        Map<String, DeviceArray<?>> arrays = new HashMap<>();
        Binder binder = new Binder(plan, device, arrays);
        for (Program program : spec.programs()) {
            compile(binder, program, plan.options(program.options()), device);
        }
        for (Buffer buffer : spec.buffers()) {
            arrays.put(buffer.name(), device.array(buffer.type().element(), 1));
        }
        for (KernelSpec.Hits hits : spec.hits()) {
            arrays.put(hits.name(), device.array(hits.type().element(), 1));
            arrays.put(KernelSpec.counterOf(hits.name()), device.array(ElementType.INT, 1));
        }
        bind(binder, spec.setup(), plan.schedule().setup);
        bind(binder, spec.step(), plan.schedule().step);
        bind(binder, spec.finish(), plan.schedule().finish);
    }

    private void compile(Binder binder, Program program, Optional<String> options, Device device) throws IOException {
        for (String source : program.sources()) {
            if (!Disk.exists(finder.apply(source))) {
                findings.notes().add(program.sources() + " was not compiled: " + source + " is not here");
                return;
            }
        }
        String sample = String.join("1", program.options().pieces());
        try {
            binder.compile(program, options.orElse(sample), finder);
            findings.notes()
                    .add(program.sources() + " compiles for "
                            + device.info().fingerprint().model() + (options.isEmpty() ? ", with " + sample : ""));
        } catch (BatonException e) {
            if (options.isPresent()) {
                findings.errors().add(String.valueOf(e.getMessage()));
            } else {
                findings.notes()
                        .add("the build options need a workunit's numbers, and with " + sample + ", " + e.getMessage());
            }
        }
    }

    private void bind(Binder binder, List<KernelSpec.Action> actions, List<Schedule.Span> spans) {
        for (Launch launch : KernelSpec.launches(actions)) {
            try {
                if (binder.hasProgramOf(launch)) {
                    binder.bind(launch, spans);
                }
            } catch (BatonException e) {
                findings.errors().add(String.valueOf(e.getMessage()));
            }
        }
    }
}
