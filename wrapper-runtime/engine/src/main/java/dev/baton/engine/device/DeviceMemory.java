package dev.baton.engine.device;

import dev.baton.engine.io.Text;
import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuMemory;
import dev.baton.shims.os.NativeBlock;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Counts the bytes of a job's arrays, and tells memory that is taken for now from memory that the card never had. */
final class DeviceMemory implements AutoCloseable {
    /** The most bytes that pass between Java and the device at once. */
    static final int TRANSFER_BYTES = 1 << 20;

    private final DeviceFaults faults;
    private final AtomicLong declared = new AtomicLong();
    private final Set<GpuArray<?>> onDevice = new LinkedHashSet<>();
    private @Nullable NativeBlock transfers;

    DeviceMemory(DeviceFaults faults) {
        this.faults = faults;
    }

    void declare(long bytes) {
        declared.addAndGet(bytes);
    }

    long declared() {
        return declared.get();
    }

    /** Memory that holds zeros. It is used at once, because some drivers look for the memory only then. */
    GpuMemory allocate(OpenDevice device, GpuArray<?> array, long bytes) {
        Gpu.Facts card = device.gpu().facts();
        if (declared() > card.memory()) {
            throw faults.fail("This task needs " + Text.size(declared()) + " of GPU memory, and " + card.model()
                    + " has only " + Text.size(card.memory()));
        }
        // An error of earlier work must not pass for a lack of memory.
        device.pacer().drain();
        try {
            GpuMemory memory = device.context().allocate(bytes);
            memory.fill((byte) 0);
            device.pacer().launched();
            device.pacer().drain();
            onDevice.add(array);
            return memory;
        } catch (GpuException e) {
            // Some drivers allow more than the limit that they state, so it only explains a refusal.
            if (bytes > card.maxAllocation()) {
                throw faults.fail("This task needs one buffer of " + Text.size(bytes) + ", and " + card.model()
                        + " allows only " + Text.size(card.maxAllocation()));
            }
            throw e.kind() == GpuException.Kind.OUT_OF_RESOURCES
                    ? new GpuException(GpuException.Kind.OUT_OF_MEMORY, String.valueOf(e.getMessage()))
                    : e;
        }
    }

    void release(GpuArray<?> array, long bytes) {
        declared.addAndGet(-bytes);
        onDevice.remove(array);
    }

    /** Takes every array's contents to the host, because the device is about to be closed. */
    void evacuate() {
        onDevice.forEach(GpuArray::evacuate);
        onDevice.clear();
    }

    /** The buffer through which arrays pass to and from Java. It is valid until the thread leaves the gate. */
    ByteBuffer transferBuffer(int bytes) {
        if (transfers == null) {
            transfers = new NativeBlock(TRANSFER_BYTES);
        }
        return transfers.buffer().limit(bytes);
    }

    @Override
    public void close() {
        if (transfers != null) {
            transfers.close();
        }
    }
}
