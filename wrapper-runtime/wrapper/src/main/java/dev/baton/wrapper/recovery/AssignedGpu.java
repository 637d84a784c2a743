package dev.baton.wrapper.recovery;

import dev.baton.device.Assignment;
import dev.baton.device.Choice;
import dev.baton.device.DeviceInfo;
import dev.baton.device.Fingerprint;
import dev.baton.device.RestartRule;
import dev.baton.device.RestartRule.Change;
import dev.baton.device.RestartRule.Seat;
import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.JobInfo;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.rules.Host;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.process.Supervisor;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The GPU that this start gives its process tasks, if any. It is identified beside the first of them, by a probe. */
public final class AssignedGpu {
    private final Slot slot;
    private final JobInfo info;
    private final Log log;
    private final Control control;
    private final Accounts accounts;
    private final Supervisor supervisor;
    private final Optional<Seat> lastStart;
    private @Nullable Probe probe;
    private Probe.@Nullable Answer answer;
    private int failedLooks;

    /** {@code lastStart} is the GPU on which a task last ran. */
    public AssignedGpu(
            Slot slot,
            JobInfo info,
            Log log,
            Control control,
            Accounts accounts,
            Supervisor supervisor,
            Optional<Seat> lastStart) {
        this.slot = slot;
        this.info = info;
        this.log = log;
        this.control = control;
        this.accounts = accounts;
        this.supervisor = supervisor;
        this.lastStart = lastStart;
    }

    /** Whether the job has a GPU at all. */
    public boolean exists() {
        return info.assignment().gpuNumber().isPresent();
    }

    /** Whether the probe has yet to answer. */
    boolean pending() {
        return exists() && answer == null;
    }

    /** Starts the probe or takes its answer, without waiting. A running task does not suffer if that fails. */
    void look() {
        try {
            if (pending() && failedLooks < 3 && !control.stopping()) {
                probe().answer().ifPresent(this::take);
            }
        } catch (IOException e) {
            failedLooks++;
            log.warning("the GPU cannot be identified yet: " + Text.cause(e));
        }
    }

    /** Waits for the probe. */
    void identify() throws IOException {
        if (pending()) {
            take(probe().await(control));
        }
    }

    private Probe probe() throws IOException {
        if (probe == null) {
            probe = new Probe(slot, info.assignment(), accounts, supervisor, Optional.empty());
        }
        return probe;
    }

    private void take(Probe.Answer found) {
        answer = found;
        if (found.choice() instanceof Choice.Use use) {
            log.line(use.toString());
        } else {
            logUnidentified(found.choice().reason());
        }
    }

    /** States the device, if the job ends before the probe has. */
    public void end() {
        if (pending() && probe != null) {
            logUnidentified("the job ended first");
        }
    }

    private void logUnidentified(String cause) {
        log.line("device: " + seatOf(Optional.empty()) + ", "
                + info.assignment().source() + "; not identified: " + cause);
    }

    /** The device, for a task whose macros need it. For any other task it does not wait. */
    public Optional<DeviceInfo> deviceFor(ProcessSpec task) throws IOException {
        if (task.mentions("$OPENCL_PLATFORM_INDEX")
                || task.mentions("$OPENCL_DEVICE_INDEX")
                || (task.mentions("$GPU_VENDOR") && info.assignment().gpuType().isEmpty())) {
            identify();
        }
        return device();
    }

    private Optional<DeviceInfo> device() {
        return answer == null ? Optional.empty() : answer.device();
    }

    private List<DeviceInfo> devices() {
        return answer == null ? List.of() : answer.devices();
    }

    private Seat seatOf(Optional<Fingerprint> fingerprint) {
        return new Seat(
                info.assignment().gpuType(), info.assignment().gpuNumber().orElseThrow(), fingerprint);
    }

    /** This start's GPU. One that has not answered is taken to be the one that last had its type and number. */
    Optional<Seat> seat() {
        if (!exists()) {
            return Optional.empty();
        } else if (device().isPresent()) {
            return Optional.of(seatOf(Optional.of(device().get().fingerprint())));
        }
        Seat bare = seatOf(Optional.empty());
        return lastStart.isPresent() && RestartRule.change(lastStart.get(), bare) == Change.NONE
                ? lastStart
                : Optional.of(bare);
    }

    /** The computer, for the recovery rule. */
    Host host(Instant now) {
        return Host.of(info.assignment(), device(), devices(), !info.standalone(), info.initData(), now);
    }

    /** Whether a driver that knew a GPU at an earlier start does not know this one, or any. */
    boolean wentMissing() {
        return answer != null
                && device().isEmpty()
                && lastStart.flatMap(Seat::fingerprint).isPresent()
                && (seat().flatMap(Seat::fingerprint).isPresent()
                        || devices().stream().noneMatch(DeviceInfo::gpu));
    }

    /** Whether a GPU that was known has stopped answering. It asks the driver again. */
    boolean stoppedAnswering() throws IOException {
        identify();
        if (device().isEmpty()) {
            return wentMissing();
        }
        Optional<Fingerprint> tried = device().map(DeviceInfo::fingerprint);
        return new Probe(slot, info.assignment(), accounts, supervisor, tried)
                .await(control)
                .device()
                .isEmpty();
    }

    /** Whether the client saw this GPU through OpenCL, and no driver finds it now. */
    boolean driverIsDown() {
        return answer != null
                && answer.choice() instanceof Choice.Refusal refusal
                && refusal.kind() == Choice.Kind.MISSING
                && info.assignment() instanceof Assignment.ByClient gpu
                && gpu.openclIndex().isPresent();
    }
}
