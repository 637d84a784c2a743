package dev.baton.engine.device;

import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.engine.checkpoint.Payload;
import dev.baton.engine.checkpoint.Section;
import dev.baton.engine.checkpoint.Staging;
import dev.baton.shims.gpu.GpuMemory;
import dev.baton.shims.os.NativeBlock;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A device array, and its part of a checkpoint. It gets memory and initial contents only when they are needed. Its
 * fields change only inside the gate.
 */
public final class GpuArray<A> implements DeviceArray<A>, Section {
    private final DriverGate gate;
    private final Supplier<OpenDevice> device;
    private final DeviceMemory store;
    private final String name;
    private final ElementType<A> type;
    private final long count;
    private final long bytes;
    private final @Nullable Consumer<DeviceArray<A>> initializer;
    private @Nullable GpuMemory memory;

    /** Its contents, in parts, while the job moves from one API to the other. */
    private final Deque<NativeBlock> evacuated = new ArrayDeque<>();

    private volatile boolean filled;
    private @Nullable Thread initializing;
    private boolean closed;

    /** Takes one part of a transfer, by where in the whole it starts and its length. */
    private interface Part<E extends Exception> {
        void move(long done, int length) throws E;
    }

    GpuArray(
            DriverGate gate,
            Supplier<OpenDevice> device,
            DeviceMemory store,
            String name,
            ElementType<A> type,
            long count,
            @Nullable Consumer<DeviceArray<A>> initializer) {
        if (count < 1 || count > 1L << 56) {
            throw new IllegalArgumentException("an array cannot have " + count + " elements");
        }
        this.gate = gate;
        this.device = device;
        this.store = store;
        this.name = name;
        this.type = type;
        this.count = count;
        this.initializer = initializer;
        bytes = count * type.bytes();
        store.declare(bytes);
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

    /** Gives it its initial contents, unless it has some. */
    void prepare() {
        if (filled) {
            return;
        }
        boolean first = gate.call(() -> {
            if (ready()) {
                return false;
            } else if (memory == null && evacuated.isEmpty()) {
                allocated();
            } else {
                fill((byte) 0);
            }
            filled = true;
            initializing = initializer == null ? null : Thread.currentThread();
            return true;
        });
        if (first && initializer != null) {
            boolean complete = false;
            try {
                initializer.accept(this);
                complete = true;
            } finally {
                initialized(complete);
            }
        }
    }

    private void initialized(boolean complete) {
        gate.run(() -> {
            initializing = null;
            filled = complete;
        });
    }

    GpuMemory allocated() {
        ready();
        if (memory == null) {
            memory = store.allocate(device.get(), this, bytes);
            for (long done = 0; !evacuated.isEmpty(); done += DeviceMemory.TRANSFER_BYTES) {
                try (NativeBlock part = evacuated.remove()) {
                    memory.write(done, part.buffer());
                }
            }
        }
        return memory;
    }

    /** Sleeps until the queue is empty first, because some drivers spin for as long as a transfer blocks. */
    private GpuMemory idle() {
        GpuMemory raw = allocated();
        device.get().pacer().drain();
        return raw;
    }

    void evacuate() {
        inParts(bytes, (done, length) -> {
            evacuated.add(new NativeBlock(length));
            Objects.requireNonNull(memory).read(done, evacuated.getLast().buffer());
        });
        memory = null;
    }

    @Override
    public ElementType<A> type() {
        return type;
    }

    @Override
    public long count() {
        return count;
    }

    @Override
    public void read(long index, A into) {
        long start = offset(index, into);
        prepare();
        gate.run(() -> {
            GpuMemory raw = idle();
            inParts((long) Array.getLength(into) * type.bytes(), (done, length) -> {
                ByteBuffer buffer = store.transferBuffer(length);
                raw.read(start + done, buffer);
                type.decode(buffer, into, (int) (done / type.bytes()));
            });
            gate.restoreSignals();
        });
    }

    @Override
    public void write(long index, A from) {
        long start = offset(index, from);
        prepare();
        gate.run(() -> {
            GpuMemory raw = idle();
            inParts((long) Array.getLength(from) * type.bytes(), (done, length) -> {
                ByteBuffer buffer = store.transferBuffer(length);
                type.encode(from, (int) (done / type.bytes()), buffer);
                raw.write(start + done, buffer);
            });
        });
    }

    private long offset(long index, A values) {
        return Objects.checkFromIndexSize(index, Array.getLength(values), count) * type.bytes();
    }

    @Override
    public void fill(byte value) {
        gate.run(() -> {
            allocated().fill(value);
            filled = true;
            device.get().pacer().launched();
        });
    }

    @Override
    public void readFrom(InputStream stream) throws IOException {
        prepare();
        byte[] part = new byte[(int) Math.min(bytes, DeviceMemory.TRANSFER_BYTES)];
        inParts(bytes, (done, length) -> {
            int got = stream.readNBytes(part, 0, length);
            if (got < length) {
                throw new EOFException("the data ends after " + (done + got) + " of " + bytes + " bytes");
            }
            gate.run(() -> idle().write(done, store.transferBuffer(length).put(0, part, 0, length)));
        });
    }

    @Override
    public void writeTo(OutputStream stream) throws IOException {
        prepare();
        byte[] part = new byte[(int) Math.min(bytes, DeviceMemory.TRANSFER_BYTES)];
        inParts(bytes, (done, length) -> {
            gate.run(() -> {
                ByteBuffer buffer = store.transferBuffer(length);
                idle().read(done, buffer);
                buffer.get(0, part, 0, length);
            });
            stream.write(part, 0, length);
        });
    }

    private static <E extends Exception> void inParts(long total, Part<E> part) throws E {
        for (long done = 0; done < total; done += DeviceMemory.TRANSFER_BYTES) {
            part.move(done, (int) Math.min(DeviceMemory.TRANSFER_BYTES, total - done));
        }
    }

    @Override
    public <T> T unwrap(Class<T> wanted) {
        prepare();
        return gate.call(() -> device.get().unwrap(allocated(), wanted));
    }

    @Override
    public void close() {
        if (gate.usable()) {
            gate.run(this::release);
        }
    }

    private void release() {
        if (!closed) {
            GpuMemory raw = memory == null ? null : idle();
            closed = true;
            store.release(this, bytes);
            evacuated.forEach(NativeBlock::close);
            if (raw != null) {
                raw.close();
            }
        }
    }

    @Override
    public String shape() {
        return ("device array " + type + "[" + count + "] " + name).strip();
    }

    @Override
    public long expectedBytes() {
        return bytes;
    }

    @Override
    public void capture(Staging staging) {
        prepare();
        for (long done = 0; done < bytes; ) {
            ByteBuffer room = staging.claim(bytes - done);
            long offset = done;
            gate.run(() -> idle().read(offset, room));
            done += room.remaining();
        }
    }

    @Override
    public boolean blank() {
        return !filled;
    }

    @Override
    public void load(Payload payload) throws IOException {
        for (long done = 0; done < bytes; ) {
            ByteBuffer part = payload.next();
            long offset = done;
            gate.run(() -> idle().write(offset, part));
            done += part.remaining();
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
