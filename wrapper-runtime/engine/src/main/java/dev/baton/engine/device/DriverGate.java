package dev.baton.engine.device;

import dev.baton.BatonException;
import dev.baton.shims.gpu.GpuException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The one way to the driver. It lets one thread in at a time, has the watchdog time the call, and has its errors judged.
 * The app's own code, such as an initializer or a stream, never runs inside it.
 */
final class DriverGate {
    private final ReentrantLock lock = new ReentrantLock();
    private final Watchdog watchdog;
    private final DeviceFaults faults;
    private final Function<GpuException, BatonException> judge;
    private final Runnable restoreSignals;
    private volatile boolean closed;

    DriverGate(
            Watchdog watchdog,
            DeviceFaults faults,
            Function<GpuException, BatonException> judge,
            Runnable restoreSignals) {
        this.watchdog = watchdog;
        this.faults = faults;
        this.judge = judge;
        this.restoreSignals = restoreSignals;
    }

    /** For calls that are made at every step. */
    void run(Runnable action) {
        enter();
        try {
            action.run();
        } catch (GpuException e) {
            throw judge(e);
        } finally {
            exit();
        }
    }

    /** The same with a result. */
    <T> T quickly(Supplier<T> action) {
        enter();
        try {
            return action.get();
        } catch (GpuException e) {
            throw judge(e);
        } finally {
            exit();
        }
    }

    /** For slower calls, in which a driver may load or start something that takes the JVM's signal handlers. */
    <T> T call(Supplier<T> action) {
        try {
            return quickly(action);
        } finally {
            restoreSignals.run();
        }
    }

    /** Must be followed by {@link #exit}, unless it throws. */
    void enter() {
        lock.lock();
        if (!usable()) {
            lock.unlock();
            if (closed) {
                throw new IllegalStateException("the job is closed, and its device with it");
            }
            faults.throwIfHalted();
        }
        watchdog.enter();
    }

    void exit() {
        watchdog.exit();
        lock.unlock();
    }

    BatonException judge(GpuException error) {
        return judge.apply(error);
    }

    boolean usable() {
        return !closed && !faults.halted();
    }

    /** Waits for the call in progress, runs the last one, and refuses all others. Only the first closing counts. */
    void close(Runnable last) {
        lock.lock();
        watchdog.enter();
        try {
            if (!closed) {
                closed = true;
                last.run();
            }
        } finally {
            exit();
            restoreSignals.run();
        }
    }
}
