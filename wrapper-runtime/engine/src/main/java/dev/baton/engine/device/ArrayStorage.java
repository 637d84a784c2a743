package dev.baton.engine.device;

import dev.baton.ElementType;
import dev.baton.engine.checkpoint.Payload;
import dev.baton.engine.checkpoint.Section;
import dev.baton.engine.checkpoint.Staging;
import dev.baton.shims.gpu.GpuMemory;
import dev.baton.shims.os.NativeBlock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The memory behind a device array and all its slices, and its part of a checkpoint. It gets memory and initial contents
 * only when they are needed. Its fields change only inside the gate.
 */
final class ArrayStorage implements Section {
    /** The size of the parts in which contents wait on the host. */
    private static final int PART_BYTES = 1 << 20;

    final DeviceParts parts;
    final long bytes;
    private final String name;
    private final ElementType<?> type;
    private final long savedBytes;
    private @Nullable Runnable initializer;
    private @Nullable GpuMemory memory;

    /** Its contents, while the job moves from one API to the other. */
    private List<NativeBlock> evacuated = List.of();

    private volatile boolean filled;
    private @Nullable Thread initializing;
    private boolean closed;

    /** Room for {@code count} elements, of which a checkpoint holds the first {@code savedCount}. */
    ArrayStorage(DeviceParts parts, String name, ElementType<?> type, long savedCount, long count) {
        if (savedCount < 1 || savedCount > 1L << 56) {
            throw new IllegalArgumentException("an array cannot have " + savedCount + " elements");
        } else if (count < savedCount || count > 1L << 56) {
            throw new IllegalArgumentException(
                    "the array " + name + " of " + savedCount + " elements cannot be padded to " + count);
        }
        this.parts = parts;
        this.name = name;
        this.type = type;
        savedBytes = savedCount * type.bytes();
        bytes = count * type.bytes();
        parts.memory().declare(bytes);
    }

    void initializeWith(Runnable action) {
        initializer = action;
    }

    /** Whether it has its contents, or this thread is giving it them. */
    @SuppressWarnings("ReferenceEquality")
    boolean ready() {
        if (closed) {
            throw new IllegalStateException("the " + shape() + " is closed");
        } else if (initializing != null && initializing != Thread.currentThread()) {
            // Waiting would never end if the initializer is itself waiting for this thread.
            throw new IllegalStateException("the " + shape() + " is being initialized by another thread");
        }
        return filled;
    }

    /** Gives it its initial contents, unless it has some. This is called outside the gate. */
    void prepare() {
        Runnable action = initializer;
        if (!filled && parts.gate().quickly(this::zeroIfBlank) && action != null) {
            boolean complete = false;
            try {
                action.run();
                complete = true;
            } finally {
                initialized(complete);
            }
        }
    }

    private boolean zeroIfBlank() {
        if (ready()) {
            return false;
        } else if (memory == null && evacuated.isEmpty()) {
            allocated();
        } else {
            fill(0, bytes, Byte.BYTES, 0);
        }
        filled = true;
        initializing = initializer == null ? null : Thread.currentThread();
        return true;
    }

    private void initialized(boolean complete) {
        parts.gate().run(() -> {
            initializing = null;
            filled = complete;
        });
    }

    /** Queues a fill. One of all the bytes stands in for the initial contents. */
    void fill(long offset, long length, int elementBytes, long bits) {
        allocated().fill(offset, length, elementBytes, bits);
        filled |= length == bytes;
        parts.pacer().queued(length);
    }

    GpuMemory allocated() {
        ready();
        if (memory == null) {
            memory = parts.memory().allocate(parts.open(), this);
            for (int i = 0; i < evacuated.size(); i++) {
                try (NativeBlock part = evacuated.get(i)) {
                    memory.write((long) i * PART_BYTES, part.buffer().capacity(), part.buffer(), 0);
                }
            }
            evacuated = List.of();
        }
        return memory;
    }

    /** Its memory once the queue is empty, because some drivers spin for as long as a transfer waits. */
    GpuMemory idle() {
        GpuMemory raw = allocated();
        parts.pacer().drain();
        return raw;
    }

    void swap(ArrayStorage other) {
        GpuMemory mine = allocated();
        memory = other.allocated();
        other.memory = mine;
    }

    void evacuate() {
        evacuated = new ArrayList<>();
        for (long done = 0; done < bytes; done += PART_BYTES) {
            NativeBlock part = new NativeBlock((int) Math.min(PART_BYTES, bytes - done));
            evacuated.add(part);
            Objects.requireNonNull(memory).read(done, part.buffer().capacity(), part.buffer(), 0);
        }
        memory = null;
    }

    void release() {
        if (!closed) {
            closed = true;
            evacuated.forEach(NativeBlock::close);
            parts.memory().release(this, memory, parts);
            memory = null;
        }
    }

    @Override
    public String shape() {
        return ("device array " + type + "[" + savedBytes / type.bytes() + "] " + name).strip();
    }

    @Override
    public long expectedBytes() {
        return savedBytes;
    }

    @Override
    public void capture(Staging staging) {
        prepare();
        for (long done = 0; done < savedBytes; ) {
            ByteBuffer room = staging.claim(savedBytes - done);
            long offset = done;
            parts.gate().run(() -> idle().read(offset, room.remaining(), room, 0));
            done += room.remaining();
        }
    }

    @Override
    public boolean blank() {
        return !filled;
    }

    @Override
    public void load(Payload payload) throws IOException {
        for (long done = 0; done < savedBytes; ) {
            ByteBuffer part = payload.next();
            long offset = done;
            parts.gate().run(() -> idle().write(offset, part.remaining(), part, 0));
            done += part.remaining();
        }
        if (bytes > savedBytes) {
            parts.gate().run(() -> fill(savedBytes, bytes - savedBytes, Byte.BYTES, 0));
        }
        filled = true;
    }

    @Override
    public void forget() {
        filled = false;
    }

    @Override
    public void startFresh() {
        prepare();
    }
}
