package dev.baton.engine.device;

import dev.baton.device.DeviceInfo;
import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuContext;

/** The device that the rule chose, once it is open. */
record OpenDevice(DeviceInfo info, Gpu gpu, GpuContext context, Pacer pacer) {}
