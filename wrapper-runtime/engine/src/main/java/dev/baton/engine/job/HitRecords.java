package dev.baton.engine.job;

import dev.baton.ElementType;
import dev.baton.engine.checkpoint.Staging;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The hits that have been collected, as little-endian records of one size. */
final class HitRecords {
    static final int MAX_BYTES = 1 << 30;

    private final ElementType<?> type;
    private final int recordBytes;
    private byte[] bytes = {};
    private int length;
    private boolean inOrder;

    HitRecords(ElementType<?> type, int width) {
        this.type = type;
        recordBytes = width * type.bytes();
    }

    /** Returns false, having added nothing, if they would pass the limit. */
    boolean add(byte[] more) {
        if (more.length > MAX_BYTES - length) {
            return false;
        } else if (more.length > bytes.length - length) {
            bytes = Arrays.copyOf(bytes, Math.min(MAX_BYTES, Math.max(length + more.length, length + length / 2)));
        }
        System.arraycopy(more, 0, bytes, length, more.length);
        length += more.length;
        inOrder = false;
        return true;
    }

    void replace(byte[] all) {
        bytes = all;
        length = all.length;
        inOrder = false;
    }

    void save(Staging staging) {
        staging.write(bytes, 0, length);
    }

    /** Sorts by one byte at a time, from the last element's lowest to the first one's highest. */
    ByteBuffer sorted() {
        if (!inOrder) {
            byte[] spare = new byte[length];
            for (int element = recordBytes - type.bytes(); element >= 0; element -= type.bytes()) {
                for (int place = 0; place < type.bytes(); place++) {
                    spare = sortBy(element, place, spare);
                }
            }
            inOrder = true;
        }
        return ByteBuffer.wrap(bytes, 0, length).slice();
    }

    /** A stable counting sort. Returns the array that is spare afterwards. */
    private byte[] sortBy(int element, int place, byte[] spare) {
        int[] starts = new int[257];
        for (int at = 0; at < length; at += recordBytes) {
            starts[digit(at + element, place) + 1] += recordBytes;
        }
        if (length == 0 || starts[digit(element, place) + 1] == length) {
            return spare;
        }
        for (int digit = 1; digit < starts.length; digit++) {
            starts[digit] += starts[digit - 1];
        }
        for (int at = 0; at < length; at += recordBytes) {
            int digit = digit(at + element, place);
            System.arraycopy(bytes, at, spare, starts[digit], recordBytes);
            starts[digit] += recordBytes;
        }
        byte[] old = bytes;
        bytes = spare;
        return old;
    }

    /** Floating-point numbers sort as unsigned ones once the sign is flipped, and all the bits of negative ones. */
    private int digit(int element, int place) {
        int top = type.bytes() - 1;
        int flip = !type.floating() ? 0 : bytes[element + top] < 0 ? 0xff : place == top ? 0x80 : 0;
        return (bytes[element + place] & 0xff) ^ flip;
    }
}
