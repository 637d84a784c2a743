package dev.baton.engine.device;

import java.util.function.Supplier;

/** What the arrays and kernels of one job share. All but the gate and the reductions are for use inside the gate. */
record DeviceParts(
        DriverGate gate,
        Supplier<OpenDevice> device,
        DeviceMemory memory,
        Transfers transfers,
        Reductions reductions,
        Requirements requirements) {
    /** The device, which is opened if need be. */
    OpenDevice open() {
        return device.get();
    }

    Pacer pacer() {
        return open().pacer();
    }
}
