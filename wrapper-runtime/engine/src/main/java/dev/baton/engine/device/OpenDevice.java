package dev.baton.engine.device;

import dev.baton.device.DeviceInfo;
import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.gpu.Handle;

/** The device that the rule chose, once it is open. */
record OpenDevice(DeviceInfo info, Gpu gpu, GpuContext context, Pacer pacer) {
    /** A raw handle. With any of them the app can queue work of its own, so the pacer is told. */
    <T> T unwrap(Handle owner, Class<T> type) {
        T handle = owner.unwrap(type);
        context.makeCurrent();
        pacer.share();
        return handle;
    }
}
