package dev.baton.shims.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jspecify.annotations.Nullable;

/** One of the {@code clGet*Info} calls, with its object and name bound. */
interface Query {
    int ask(long size, @Nullable Pointer value, long @Nullable [] sizeOut);

    /** The answer; no bytes if the driver says that it does not know the question. Any other error is thrown. */
    default ByteBuffer bytes() {
        long[] size = new long[1];
        int code = code(0, null, size);
        if (code == CL.CL_INVALID_VALUE || code == CL.CL_KERNEL_ARG_INFO_NOT_AVAILABLE) {
            return ByteBuffer.allocate(0);
        }
        byte[] value = new byte[code == CL.CL_SUCCESS ? (int) size[0] : 0];
        ClErrors.check(value.length == 0 ? code : code(value.length, Pointer.to(value), null), "a query");
        return ByteBuffer.wrap(value).order(ByteOrder.nativeOrder());
    }

    private int code(long size, @Nullable Pointer value, long @Nullable [] sizeOut) {
        try {
            return ask(size, value, sizeOut);
        } catch (CLException e) {
            return e.getStatus();
        }
    }

    default String text() {
        return new String(bytes().array(), UTF_8).trim();
    }

    /** The answer; -1 if the driver does not know the question. */
    default long number() {
        ByteBuffer value = bytes();
        return value.capacity() == 8 ? value.getLong() : value.capacity() == 4 ? value.getInt() : -1;
    }

    default long[] numbers() {
        ByteBuffer value = bytes();
        long[] numbers = new long[value.capacity() / Long.BYTES];
        value.asLongBuffer().get(numbers);
        return numbers;
    }
}
