package dev.baton.shims.os;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;

/** Memory outside the Java heap, to which no JVM limit applies. */
public final class NativeBlock implements AutoCloseable {
    private final int size;
    private long address;

    public NativeBlock(int size) {
        this.size = size;
        address = Native.malloc(Math.max(1, size));
        if (address == 0) {
            throw new OutOfMemoryError("cannot allocate " + size + " bytes");
        }
    }

    public long address() {
        if (address == 0) {
            throw new IllegalStateException("the block is closed");
        }
        return address;
    }

    /** The address of a direct buffer's position. */
    public static long addressOf(ByteBuffer direct) {
        return Pointer.nativeValue(Native.getDirectBufferPointer(direct)) + direct.position();
    }

    /** A new view of the whole block, which must not be used after closing. */
    public ByteBuffer buffer() {
        return new Pointer(address()).getByteBuffer(0, size);
    }

    @Override
    public void close() {
        Native.free(address);
        address = 0;
    }
}
