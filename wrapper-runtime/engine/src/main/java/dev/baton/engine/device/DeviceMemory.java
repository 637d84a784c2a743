package dev.baton.engine.device;

import dev.baton.engine.io.Text;
import dev.baton.shims.gpu.Gpu;
import dev.baton.shims.gpu.GpuException;
import dev.baton.shims.gpu.GpuMemory;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Counts the bytes of a job's arrays, and tells memory that is taken for now from memory that the card never had. It keeps
 * the memory of a few closed arrays for new ones, which the queue's order makes safe without waiting.
 */
final class DeviceMemory {
    private static final long MAX_SPARE_BYTES = 64 << 20;
    private static final int MAX_SPARES = 32;

    private final DeviceFaults faults;
    private final AtomicLong declared = new AtomicLong();
    private final AtomicLong mostDeclared = new AtomicLong();
    private final Set<ArrayStorage> onDevice = new LinkedHashSet<>();
    private final List<GpuMemory> spares = new ArrayList<>();
    private long spareBytes;

    DeviceMemory(DeviceFaults faults) {
        this.faults = faults;
    }

    void declare(long bytes) {
        mostDeclared.accumulateAndGet(declared.addAndGet(bytes), Math::max);
    }

    long mostDeclared() {
        return mostDeclared.get();
    }

    long declared() {
        return declared.get();
    }

    /** Memory that holds zeros. */
    GpuMemory allocate(OpenDevice device, ArrayStorage array) {
        GpuMemory memory = takeSpare(array.bytes, device.pacer().shared());
        if (memory == null) {
            memory = allocateNew(device, array.bytes);
        } else {
            memory.fill(0, array.bytes, Byte.BYTES, 0);
            device.pacer().queued(array.bytes);
        }
        onDevice.add(array);
        return memory;
    }

    /** The smallest that is large enough and at least half used. An app with raw handles may ask a buffer its size. */
    private @Nullable GpuMemory takeSpare(long bytes, boolean exact) {
        GpuMemory best = null;
        for (GpuMemory spare : spares) {
            if (spare.size() >= bytes
                    && spare.size() <= (exact ? bytes : 2 * bytes)
                    && (best == null || spare.size() <= best.size())) {
                best = spare;
            }
        }
        if (best != null) {
            spares.remove(best);
            spareBytes -= best.size();
        }
        return best;
    }

    /** It is used at once, because some drivers look for the memory only then. */
    private GpuMemory allocateNew(OpenDevice device, long bytes) {
        Gpu.Facts card = device.gpu().facts();
        if (declared() > card.memory()) {
            throw faults.fail("This task needs " + Text.size(declared()) + " of GPU memory, and " + card.model()
                    + " has only " + Text.size(card.memory()));
        }
        // An error of earlier work must not pass for a lack of memory.
        device.pacer().drain();
        if (bytes > MAX_SPARE_BYTES / 2 || declared() + spareBytes > card.memory() / 2) {
            freeSpares(0, 0);
        }
        try {
            GpuMemory memory = device.context().allocate(bytes);
            memory.fill(0, bytes, Byte.BYTES, 0);
            device.pacer().queued(bytes);
            device.pacer().drain();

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

    void release(ArrayStorage array, @Nullable GpuMemory memory, DeviceParts parts) {
        declared.addAndGet(-array.bytes);
        onDevice.remove(array);
        if (memory != null) {
            spares.add(memory);
            spareBytes += memory.size();
            if (spareBytes > MAX_SPARE_BYTES || spares.size() > MAX_SPARES) {
                parts.pacer().drain();
                freeSpares(MAX_SPARE_BYTES, MAX_SPARES / 2);
            }
        }
    }

    /** Frees the oldest until no more than this is left. The queue must be empty. */
    private void freeSpares(long bytes, int count) {
        while (spareBytes > bytes || spares.size() > count) {
            GpuMemory oldest = spares.remove(0);
            spareBytes -= oldest.size();
            oldest.close();
        }
    }

    /** Takes every array's contents to the host, because the device is about to be closed. */
    void evacuate() {
        freeSpares(0, 0);
        onDevice.forEach(ArrayStorage::evacuate);
        onDevice.clear();
    }
}
