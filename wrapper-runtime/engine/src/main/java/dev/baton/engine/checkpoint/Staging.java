package dev.baton.engine.checkpoint;

import dev.baton.shims.os.NativeBlock;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The one extra copy of a section. It is kept between saves, so that its pages are already mapped. */
public final class Staging extends OutputStream {
    private static final int PAGE = 4096;
    private static final int MAX_BLOCK = 64 << 20;

    private final List<NativeBlock> blocks = new ArrayList<>();
    private final List<ByteBuffer> filled = new ArrayList<>();
    private long length;

    void reset() {
        filled.clear();
        length = 0;
    }

    /** Maps the pages for this many bytes, which takes several times as long as copying into them. */
    void reserve(long bytes) {
        while (length < bytes) {
            ByteBuffer part = claim(bytes - length);
            for (int at = 0; at < part.limit(); at += PAGE) {
                part.put(at, (byte) 0);
            }
        }
    }

    /** Room for the next bytes: this many, or a multiple of eight that is fewer. The caller fills all of it. */
    public ByteBuffer claim(long bytes) {
        ByteBuffer block = room(bytes);
        int count = (int) Math.min(bytes, block.remaining());
        ByteBuffer part = block.slice(block.position(), count);
        block.position(block.position() + count);
        length += count;
        return part;
    }

    private ByteBuffer room(long wanted) {
        if (filled.isEmpty() || !filled.get(filled.size() - 1).hasRemaining()) {
            if (blocks.size() == filled.size()) {
                // A stream of unknown length grows by a quarter each time.
                long size = Math.min(MAX_BLOCK, Math.max(Math.max(wanted, 64), length / 4));
                blocks.add(new NativeBlock((int) (size + 7) & ~7));
            }
            filled.add(blocks.get(filled.size()).buffer());
        }
        return filled.get(filled.size() - 1);
    }

    @Override
    public void write(int value) {
        room(1).put((byte) value);
        length++;
    }

    @Override
    public void write(byte[] bytes, int offset, int count) {
        for (int done = 0; done < count; ) {
            ByteBuffer block = room(count - done);
            int part = Math.min(count - done, block.remaining());
            block.put(bytes, offset + done, part);
            done += part;
        }
        length += count;
    }

    long length() {
        return length;
    }

    List<ByteBuffer> contents() {
        List<ByteBuffer> contents = new ArrayList<>();
        for (ByteBuffer block : filled) {
            contents.add(block.slice(0, block.position()));
        }
        return contents;
    }

    void free() {
        reset();
        blocks.forEach(NativeBlock::close);
        blocks.clear();
    }
}
