package dev.baton.engine.device;

import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.engine.checkpoint.Section;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Array;

/** A device array, a slice of one, or a view of either as another type. */
public final class GpuArray<A> implements DeviceArray<A> {
    private static final int STREAM_BYTES = 1 << 20;

    /** How it relates to its storage. */
    private enum Extent {
        /** It is the array that was made, and so can be closed and swapped. */
        OWNER,
        /** It starts where the storage does, and a kernel may use all of that. */
        VIEW,
        SLICE
    }

    final ArrayStorage storage;
    final long offset;
    private final DriverGate gate;
    private final ElementType<A> type;
    private final long count;
    private final Extent extent;

    GpuArray(ArrayStorage storage, ElementType<A> type) {
        this(storage, type, 0, storage.bytes / type.bytes(), Extent.OWNER);
    }

    private GpuArray(ArrayStorage storage, ElementType<A> type, long offset, long count, Extent extent) {
        this.storage = storage;
        this.type = type;
        this.offset = offset;
        this.count = count;
        this.extent = extent;
        gate = storage.parts.gate();
    }

    /** The array as a part of a checkpoint. */
    public Section section() {
        return storage;
    }

    long bytes() {
        return count * type.bytes();
    }

    boolean isSlice() {
        return extent == Extent.SLICE;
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
        long start = start(index, into);
        storage.prepare();
        gate.run(() -> storage.parts.transfers().read(storage, start, type, into));
    }

    /** The first elements, read without waiting for the queue. No work that is still queued may use the array. */
    public byte[] readFinished(int elements) {
        byte[] into = new byte[Math.multiplyExact(elements, type.bytes())];
        gate.run(() -> storage.parts.transfers().readFinished(storage, offset, into));
        return into;
    }

    @Override
    public void write(long index, A from) {
        long start = start(index, from);
        storage.prepare();
        gate.run(() -> storage.parts.transfers().write(storage, start, type, from));
    }

    private long start(long index, A values) {
        return start(index, (long) Array.getLength(values));
    }

    private long start(long index, long length) {
        if (index < 0 || length < 0 || length > count - index) {
            throw new IndexOutOfBoundsException(
                    length + " elements from index " + index + " are not all inside the " + this);
        }
        return offset + index * type.bytes();
    }

    @Override
    public void fill(byte value) {
        fill(Byte.BYTES, value);
    }

    @Override
    public void fill(Number value) {
        fill(type.bytes(), type.bits(value));
    }

    private void fill(int elementBytes, long bits) {
        if (bytes() < storage.bytes) {
            storage.prepare();
        }
        gate.run(() -> storage.fill(offset, bytes(), elementBytes, bits));
    }

    @Override
    public void copyFrom(DeviceArray<A> source) {
        GpuArray<A> from = alike(source, "copied from");
        if (from.storage.equals(storage) && Math.abs(from.offset - offset) < bytes()) {
            throw new IllegalArgumentException("the " + this + " cannot be copied from the " + from + ": they overlap");
        }
        gate.run(() -> {
            storage.allocated().copy(offset, bytes(), from.storage.allocated(), from.offset);
            storage.parts.pacer().queued(bytes());
        });
    }

    @Override
    public void swap(DeviceArray<A> other) {
        GpuArray<A> with = alike(other, "swapped with");
        if (extent != Extent.OWNER || with.extent != Extent.OWNER) {
            throw new IllegalArgumentException(
                    "the " + this + " cannot be swapped with the " + with + ": slices and views can only be copied");
        }
        gate.run(() -> storage.swap(with.storage));
    }

    /** Checks the other array of a pair, and gives both their initial contents. */
    private GpuArray<A> alike(DeviceArray<A> other, String verb) {
        if (!(other instanceof GpuArray<A> array) || array.type != type || array.count != count) {
            throw new IllegalArgumentException(
                    "the " + this + " cannot be " + verb + " the " + other + ": their counts or types differ");
        }
        storage.prepare();
        array.storage.prepare();
        return array;
    }

    @Override
    public GpuArray<A> slice(long first, long length) {
        if (length < 1) {
            throw new IllegalArgumentException("a slice of the " + this + " cannot have " + length + " elements");
        }
        Extent part = isSlice() || length < count ? Extent.SLICE : Extent.VIEW;
        return new GpuArray<>(storage, type, start(first, length), length, part);
    }

    /** The first elements. Unlike a slice, this lets a kernel run on into the rest. */
    public GpuArray<A> head(long length) {
        return new GpuArray<>(storage, type, start(0, length), length, isSlice() ? Extent.SLICE : Extent.VIEW);
    }

    /** All of the array that this is a part of. */
    GpuArray<byte[]> whole() {
        return new GpuArray<>(storage, ElementType.BYTE, 0, storage.bytes, Extent.VIEW);
    }

    @Override
    public <B> GpuArray<B> as(ElementType<B> other) {
        if (offset % other.bytes() != 0 || bytes() % other.bytes() != 0) {
            throw new IllegalArgumentException("the " + this + " cannot be viewed as " + other + ": it must start at a"
                    + " multiple of " + other.bytes() + " bytes, and have such a size");
        }
        return new GpuArray<>(storage, other, offset, bytes() / other.bytes(), isSlice() ? Extent.SLICE : Extent.VIEW);
    }

    @Override
    public Number sum() {
        return storage.parts.reductions().sum(this);
    }

    @Override
    public Number min() {
        return storage.parts.reductions().extremes(this).least();
    }

    @Override
    public Number max() {
        return storage.parts.reductions().extremes(this).greatest();
    }

    @Override
    public void readFrom(InputStream stream) throws IOException {
        GpuArray<byte[]> raw = as(ElementType.BYTE);
        byte[] part = {};
        for (long done = 0; done < raw.count; done += part.length) {
            part = streamPart(part, raw.count - done);
            int got = stream.readNBytes(part, 0, part.length);
            if (got < part.length) {
                throw new EOFException("the data ends after " + (done + got) + " of " + raw.count + " bytes");
            }
            raw.write(done, part);
        }
    }

    @Override
    public void writeTo(OutputStream stream) throws IOException {
        GpuArray<byte[]> raw = as(ElementType.BYTE);
        byte[] part = {};
        for (long done = 0; done < raw.count; done += part.length) {
            part = streamPart(part, raw.count - done);
            raw.read(done, part);
            stream.write(part);
        }
    }

    private static byte[] streamPart(byte[] last, long left) {
        int length = (int) Math.min(left, STREAM_BYTES);
        return last.length == length ? last : new byte[length];
    }

    @Override
    public <T> T unwrap(Class<T> wanted) {
        if (isSlice()) {
            throw new IllegalStateException("the " + this + " has no raw handle: unwrap the whole array");
        }
        storage.prepare();
        return gate.call(() -> storage.parts.open().unwrap(storage.allocated(), wanted));
    }

    @Override
    public void close() {
        if (extent == Extent.OWNER && gate.usable()) {
            gate.run(storage::release);
        }
    }

    @Override
    public String toString() {
        return extent == Extent.OWNER
                ? storage.shape()
                : type + "[" + count + "] at byte " + offset + " of the " + storage.shape();
    }
}
