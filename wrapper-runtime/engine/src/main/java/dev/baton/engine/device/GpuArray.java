package dev.baton.engine.device;

import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.engine.checkpoint.Payload;
import dev.baton.engine.checkpoint.Section;
import dev.baton.engine.checkpoint.Staging;
import dev.baton.shims.gpu.GpuMemory;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A device array, and its part of a checkpoint. It gets memory and initial contents only when they are needed. */
public final class GpuArray<A> implements DeviceArray<A>, Section {
    private final JobDevice device;
    private final String name;
    private final ElementType<A> type;
    private final long count;
    private final long bytes;
    private final Consumer<DeviceArray<A>> initializer;
    private @Nullable GpuMemory memory;
    private boolean filled;
    private boolean closed;

    /** Takes one part of a transfer: a buffer, and where in the whole it starts. */
    private interface Part<E extends Exception> {
        void move(ByteBuffer buffer, long done) throws E;
    }

    GpuArray(JobDevice device, String name, ElementType<A> type, long count, Consumer<DeviceArray<A>> initializer) {
        this.device = device;
        this.name = name;
        this.type = type;
        this.count = count;
        this.initializer = initializer;
        bytes = count * type.bytes();
    }

    GpuMemory memory() {
        GpuMemory raw = allocated();
        if (!filled) {
            fill((byte) 0);
            initializer.accept(this);
        }
        return raw;
    }

    private GpuMemory allocated() {
        if (closed) {
            throw new IllegalStateException("the " + shape() + " is closed");
        } else if (memory == null) {
            memory = device.allocate(bytes);
        }
        return memory;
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
        GpuMemory raw = memory();
        inParts((long) Array.getLength(into) * type.bytes(), (buffer, done) -> {
            device.run(() -> raw.read(start + done, buffer));
            type.decode(buffer, into, (int) (done / type.bytes()));
        });
    }

    @Override
    public void write(long index, A from) {
        long start = offset(index, from);
        GpuMemory raw = memory();
        inParts((long) Array.getLength(from) * type.bytes(), (buffer, done) -> {
            type.encode(from, (int) (done / type.bytes()), buffer);
            device.run(() -> raw.write(start + done, buffer));
        });
    }

    private long offset(long index, A values) {
        return Objects.checkFromIndexSize(index, Array.getLength(values), count) * type.bytes();
    }

    @Override
    public void fill(byte value) {
        GpuMemory raw = allocated();
        device.run(() -> {
            raw.fill(value);
            device.open().pacer().launched();
        });
        filled = true;
    }

    @Override
    public void readFrom(InputStream stream) throws IOException {
        GpuMemory raw = memory();
        byte[] part = new byte[(int) Math.min(bytes, device.transferBuffer().capacity())];
        inParts(bytes, (buffer, done) -> {
            int got = stream.readNBytes(part, 0, buffer.remaining());
            if (got < buffer.remaining()) {
                throw new EOFException("the data ends after " + (done + got) + " of " + bytes + " bytes");
            }
            device.run(() -> raw.write(done, buffer.put(0, part, 0, got)));
        });
    }

    @Override
    public void writeTo(OutputStream stream) throws IOException {
        GpuMemory raw = memory();
        byte[] part = new byte[(int) Math.min(bytes, device.transferBuffer().capacity())];
        inParts(bytes, (buffer, done) -> {
            device.run(() -> raw.read(done, buffer));
            buffer.get(0, part, 0, buffer.remaining());
            stream.write(part, 0, buffer.remaining());
        });
    }

    /** Sleeps until the queue is empty first, because some drivers spin for as long as a transfer blocks. */
    private <E extends Exception> void inParts(long total, Part<E> part) throws E {
        device.finish();
        ByteBuffer buffer = device.transferBuffer();
        for (long done = 0; done < total; done += buffer.capacity()) {
            part.move(buffer.clear().limit((int) Math.min(buffer.capacity(), total - done)), done);
        }
    }

    @Override
    public <T> T unwrap(Class<T> wanted) {
        GpuMemory raw = memory();
        return device.call(() -> raw.unwrap(wanted));
    }

    @Override
    public void close() {
        GpuMemory raw = memory;
        if (!closed && device.usable()) {
            device.released(bytes);
            if (raw != null) {
                device.finish();
                device.run(raw::close);
            }
        }
        closed = true;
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
        GpuMemory raw = memory();
        device.finish();
        for (long done = 0; done < bytes; ) {
            ByteBuffer room = staging.claim(bytes - done);
            long offset = done;
            device.run(() -> raw.read(offset, room));
            done += room.remaining();
        }
    }

    @Override
    public boolean blank() {
        return !filled;
    }

    @Override
    public void load(Payload payload) throws IOException {
        GpuMemory raw = allocated();
        device.finish();
        for (long done = 0; done < bytes; ) {
            ByteBuffer part = payload.next();
            long offset = done;
            device.run(() -> raw.write(offset, part));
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
        memory();
    }
}
