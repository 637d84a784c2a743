package dev.baton.engine.device;

import dev.baton.ElementType;
import dev.baton.shims.gpu.GpuMemory;
import dev.baton.shims.os.NativeBlock;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Moves elements between Java arrays and the device. It is used inside the gate. */
final class Transfers implements AutoCloseable {
    private static final int SMALL = GpuMemory.MAX_QUEUED_WRITE;

    /** Small writes wait in one half of a ring while the device takes them from the other. */
    private static final int HALF = 8 * SMALL;

    /** The bindings hold off garbage collection while they copy a Java array, so no call gets more than this. */
    private static final int MAX_DIRECT = 1 << 30;

    /** The ring, then room for one small read. */
    private @Nullable NativeBlock block;

    private ByteBuffer staging = ByteBuffer.allocate(0);
    private int ringAt;
    private Pacer.@Nullable Batch otherHalfRead;

    private ByteBuffer staging(int at, int bytes) {
        if (block == null) {
            block = new NativeBlock(2 * HALF + SMALL);
            staging = block.buffer();
        }
        return staging.slice(at, bytes);
    }

    <A> void read(ArrayStorage storage, long offset, ElementType<A> type, A into) {
        long bytes = (long) Array.getLength(into) * type.bytes();
        GpuMemory memory = storage.allocated();
        if (bytes > SMALL) {
            storage.idle();
            Buffer array = type.wrap(into);
            for (long done = 0; done < bytes; done += MAX_DIRECT) {
                memory.read(offset + done, Math.min(MAX_DIRECT, bytes - done), array, done);
            }
            storage.parts.pacer().driverMayHaveLoaded();
        } else if (bytes > 0) {
            ByteBuffer room = staging(2 * HALF, (int) bytes);
            storage.parts.pacer().drainInto(() -> memory.read(offset, bytes, room, 0));
            type.decode(room, into, 0);
        }
    }

    void readFinished(ArrayStorage storage, long offset, byte[] into) {
        for (int done = 0; done < into.length; done += SMALL) {
            ByteBuffer room = staging(2 * HALF, Math.min(SMALL, into.length - done));
            storage.allocated().readFinished(offset + done, room);
            room.get(into, done, room.remaining());
        }
    }

    <A> void write(ArrayStorage storage, long offset, ElementType<A> type, A from) {
        long bytes = (long) Array.getLength(from) * type.bytes();
        if (bytes > HALF) {
            GpuMemory memory = storage.idle();
            Buffer array = type.wrap(from);
            for (long done = 0; done < bytes; done += MAX_DIRECT) {
                memory.write(offset + done, Math.min(MAX_DIRECT, bytes - done), array, done);
            }
            return;
        }
        GpuMemory memory = storage.allocated();
        Pacer pacer = storage.parts.pacer();
        for (int done = 0; done < bytes; done += SMALL) {
            ByteBuffer room = claim(pacer, (int) Math.min(SMALL, bytes - done));
            type.encode(from, done / type.bytes(), room);
            memory.queueWrite(offset + done, room);
            pacer.queued(0);
        }
    }

    /** Room in the ring that no queued write still reads. */
    private ByteBuffer claim(Pacer pacer, int bytes) {
        if (ringAt % HALF + bytes >= HALF) {
            Pacer.Batch earlier = otherHalfRead;
            otherHalfRead = pacer.mark();
            if (earlier != null) {
                pacer.await(earlier);
            }
            ringAt = ringAt < HALF ? HALF : 0;
        }
        ByteBuffer room = staging(ringAt, bytes);
        ringAt += bytes;
        return room;
    }

    /** Call this only when the queue is empty. */
    @Override
    public void close() {
        if (block != null) {
            block.close();
        }
    }
}
