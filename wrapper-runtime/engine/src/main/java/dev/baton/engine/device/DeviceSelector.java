package dev.baton.engine.device;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.device.Assignment;
import dev.baton.device.Choice;
import dev.baton.device.DeviceInfo;
import dev.baton.device.DeviceRule;
import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.JobInfo;
import dev.baton.engine.io.Log;
import dev.baton.rules.FaultRule.Blame;
import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.gpu.GpuException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Asks the drivers for their devices, applies the device rule, and opens what it chose. */
final class DeviceSelector {
    private final JobInfo job;
    private final Log log;
    private final Accounts accounts;
    private final DeviceFaults faults;
    private final Function<GpuContext, Pacer> pacers;
    private final Inventory inventory = Inventory.of(List.of());

    DeviceSelector(JobInfo job, Log log, Accounts accounts, DeviceFaults faults, Function<GpuContext, Pacer> pacers) {
        this.job = job;
        this.log = log;
        this.accounts = accounts;
        this.faults = faults;
        this.pacers = pacers;
    }

    /** The rule's answer for these APIs, the preferred one first. */
    Choice choose(List<Api> apis) {
        Assignment assignment = job.assignment();
        inventory.add(Inventory.apisFor(assignment, apis)).forEach(log::line);
        // A GPU that is named by number must be counted even if it cannot be used.
        boolean counted = assignment.gpuNumber().isPresent();
        return DeviceRule.choose(
                assignment,
                found().stream()
                        .filter(device -> counted || gpu(device).obstacle().isEmpty())
                        .toList(),
                apis);
    }

    List<DeviceInfo> found() {
        return inventory.devices();
    }

    Gpu gpu(DeviceInfo device) {
        return inventory.gpu(device);
    }

    /** Unwinds the job if the device may come back. Otherwise it returns the error. */
    BatonException refused(Choice.Refusal refusal) {
        List<String> causes = new ArrayList<>(inventory.faults());
        causes.addAll(inventory.notInstalled());
        String reason = refusal.reason() + (causes.isEmpty() ? "" : " (" + String.join("; ", causes) + ")");
        if (job.standalone() || refusal.kind() == Choice.Kind.AMBIGUOUS) {
            return new BatonException(reason);
        } else if (refusal.kind() == Choice.Kind.MISSING || !inventory.faults().isEmpty()) {
            throw faults.halt(Blame.COMPUTER, reason);
        } else if (refusal.kind() == Choice.Kind.NO_DEVICE) {
            // The app version may lack its plan class. But a driver that cannot start also just lists nothing.
            throw faults.halt(Blame.EITHER, reason);
        }
        return new BatonException(reason);
    }

    OpenDevice open(Choice.Use use) {
        Gpu gpu = gpu(use.device());
        log.line(use.toString());
        if (gpu.obstacle().isPresent()) {
            throw faults.fail(gpu.obstacle().get());
        }
        accounts.usesGpu(use.device().gpu());
        try {
            GpuContext context = gpu.open(job.cores());
            return new OpenDevice(use.device(), gpu, context, pacers.apply(context));
        } catch (GpuException e) {
            if (e.kind() == GpuException.Kind.OUT_OF_MEMORY) {
                throw e;
            }
            // None of the job's code has run, so whatever the driver calls it, the job is not to blame.
            throw faults.halt(Blame.COMPUTER, "The GPU cannot be opened: " + e.getMessage());
        }
    }
}
