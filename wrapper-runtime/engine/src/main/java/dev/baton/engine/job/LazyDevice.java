package dev.baton.engine.job;

import dev.baton.engine.device.JobDevice;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The job's device, made when the app first asks for it, so that a CPU app loads no GPU code. */
final class LazyDevice {
    private final Supplier<JobDevice> maker;
    private volatile @Nullable JobDevice device;

    LazyDevice(Supplier<JobDevice> maker) {
        this.maker = maker;
    }

    synchronized JobDevice get() {
        JobDevice current = device;
        if (current == null) {
            current = maker.get();
            device = current;
        }
        return current;
    }

    Optional<JobDevice> inUse() {
        JobDevice current = device;
        return current != null && current.inUse() ? Optional.of(current) : Optional.empty();
    }

    /** Waits for every launch so far. */
    void finish() {
        inUse().ifPresent(JobDevice::finish);
    }

    void stepped(BooleanSupplier interrupted) {
        JobDevice current = device;
        if (current != null) {
            current.stepped(interrupted);
        }
    }

    void close() {
        Optional.ofNullable(device).ifPresent(JobDevice::close);
    }
}
