package dev.baton.engine.device;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.device.Choice;
import dev.baton.device.DeviceInfo;
import dev.baton.engine.io.Log;
import dev.baton.shims.gpu.GpuException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the job on an API that can run all its programs, whatever the order of the app's statements. When a program
 * needs the other API, the arrays and the earlier programs move over. Only {@link #current} is for outside the gate.
 */
final class ApiChoice {
    private final DeviceSelector selector;
    private final DeviceMemory memory;
    private final Log log;
    private final Optional<Api> lastApi;
    private final List<GpuProgram> programs = new ArrayList<>();
    private Optional<Api> required = Optional.empty();
    private volatile @Nullable OpenDevice open;

    /** Whether the app, or its checkpoint, has been told which device it has. The job then moves only if it must. */
    private boolean announced;

    /** A device whose API is the checkpoint's, {@code lastApi}, is preferred where both would do. */
    ApiChoice(DeviceSelector selector, DeviceMemory memory, Log log, Optional<Api> lastApi) {
        this.selector = selector;
        this.memory = memory;
        this.log = log;
        this.lastApi = lastApi;
    }

    @Nullable
    OpenDevice current() {
        return open;
    }

    /** The device, which is opened if need be. */
    OpenDevice open() {
        if (open == null) {
            settle(programs);
        }
        return Objects.requireNonNull(open);
    }

    DeviceInfo announce() {
        announced = true;
        return open().info();
    }

    void require(Api api) {
        if (required.orElse(api) != api) {
            throw new IllegalStateException("the job cannot change to " + api + ": it has asked for " + required.get());
        }
        required = Optional.of(api);
        if (open != null) {
            settle(programs);
        }
    }

    /** Loads a new program. */
    void add(GpuProgram program) {
        List<GpuProgram> all = new ArrayList<>(programs);
        all.add(program);
        settle(all);
        programs.add(program);
    }

    private void settle(List<GpuProgram> all) {
        List<Api> apis = candidates(all);
        String obstacle = "";
        while (!apis.isEmpty()) {
            Choice choice = selector.choose(apis);
            if (choice instanceof Choice.Refusal refusal) {
                BatonException error = selector.refused(refusal);
                throw obstacle.isEmpty() ? error : new BatonException(obstacle, error);
            }
            Choice.Use use = (Choice.Use) choice;
            try {
                all.forEach(program -> program.checkFits(use.device(), selector.gpu(use.device())));
                OpenDevice device = moveTo(use);
                all.forEach(program -> program.loadOn(device));
                return;
            } catch (GpuException e) {
                if (e.kind() != GpuException.Kind.UNSUPPORTED) {
                    throw e;
                }
                // The same card may still take another of the sources, through the other API.
                obstacle = String.valueOf(e.getMessage());
                apis.remove(use.device().api());
                if (!apis.isEmpty()) {
                    log.line(obstacle);
                }
            }
        }
        throw new BatonException(obstacle);
    }

    /** The APIs to try, best first. */
    private List<Api> candidates(List<GpuProgram> all) {
        if (required.isPresent()) {
            return new ArrayList<>(List.of(required.get()));
        }
        Set<Api> apis = new LinkedHashSet<>();
        OpenDevice device = open;
        if (device != null
                && (announced || !programs.isEmpty() || device.pacer().shared())) {
            apis.add(device.info().api());
        }
        lastApi.ifPresent(apis::add);
        all.forEach(program -> apis.addAll(program.apis()));
        apis.addAll(List.of(Api.values()));
        all.forEach(program -> apis.retainAll(program.apis()));
        if (apis.isEmpty()) {
            throw new BatonException("a job uses one API, and neither can run all of " + all
                    + ": offer each OpenCL C program as PTX too, which baton ptx makes");
        }
        return new ArrayList<>(apis);
    }

    private OpenDevice moveTo(Choice.Use use) {
        OpenDevice old = open;
        if (old != null) {
            if (old.info().equals(use.device())) {
                return old;
            } else if (old.pacer().shared()) {
                throw new IllegalStateException(
                        "the job cannot change to " + use.device().api()
                                + ", because it has taken raw handles: call job.device(Api) before unwrap()");
            }
            old.pacer().drain();
            memory.evacuate();
            programs.forEach(GpuProgram::unload);
            open = null;
            old.context().close();
        }
        OpenDevice device = selector.open(use);
        open = device;
        return device;
    }
}
