package dev.baton.engine.device;

import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.os.Platform;
import dev.baton.shims.os.SignalGuard;
import java.util.concurrent.locks.LockSupport;

/** An open device's queue, as the pacer sees it. */
record ContextQueue(GpuContext context, Platform platform, SignalGuard signals) implements Pacer.Queue {
    @Override
    public GpuContext.Marker mark() {
        return context.mark();
    }

    @Override
    public void finish() {
        context.finish();
    }

    @Override
    public void sleep(long nanos) {
        // An interrupt is the app's own business. It would end every sleep at once, so it is put by meanwhile.
        boolean interrupted = Thread.interrupted();
        if (interrupted) {
            // The interrupt has also left a permit, which this uses up.
            LockSupport.parkNanos(1);
        }
        platform.sleep(nanos);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void repair() {
        signals.restoreIfTaken();
    }
}
