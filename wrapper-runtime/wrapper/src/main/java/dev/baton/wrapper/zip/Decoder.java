package dev.baton.wrapper.zip;

import dev.baton.BatonException;
import dev.baton.engine.io.Durable;
import dev.baton.shims.os.NativeBlock;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import java.util.zip.ZipEntry;

/** Reads and checks a zip's entries on one thread. Its buffers are outside the heap, so no bytes are copied on the way. */
final class Decoder implements AutoCloseable {
    /** Takes an entry's contents, a piece at a time. */
    @FunctionalInterface
    interface Sink {
        /** The piece follows the {@code before} bytes that it has had. All but the last piece fill the decoder's buffer. */
        void take(ByteBuffer piece, long before) throws IOException;
    }

    private final ZipReader zip;
    private final NativeBlock memory;
    private final ByteBuffer input;
    private final ByteBuffer output;
    private final Inflater inflater = new Inflater(true);
    private final CRC32 crc = new CRC32();
    private long given;

    Decoder(ZipReader zip, int bufferBytes) {
        this.zip = zip;
        memory = new NativeBlock(2 * bufferBytes);
        input = memory.buffer().slice(0, bufferBytes);
        output = memory.buffer().slice(bufferBytes, bufferBytes);
    }

    /** Reads a whole entry. The sink never gets more than the size that the entry claims, whatever it holds. */
    void read(ZipMember entry, Sink sink) throws IOException {
        if (entry.data().encrypted()) {
            throw new BatonException("the entry " + entry.name() + " is encrypted");
        }
        crc.reset();
        given = 0;
        switch (entry.data().method()) {
            case ZipEntry.STORED -> copy(entry, sink);
            case ZipEntry.DEFLATED -> inflate(entry, sink);
            default -> readRare(entry, sink);
        }
        if (given != entry.size() || crc.getValue() != entry.data().crc()) {
            throw entry.damaged("its size or CRC is wrong");
        }
    }

    private void copy(ZipMember entry, Sink sink) throws IOException {
        long start = zip.startOf(entry, input);
        long length = entry.data().compressedSize();
        while (given < length) {
            give(entry, fill(output, start + given, start + length), sink);
        }
    }

    private void inflate(ZipMember entry, Sink sink) throws IOException {
        long position = zip.startOf(entry, input);
        long end = position + entry.data().compressedSize();
        inflater.reset();
        output.clear();
        try {
            // Some writers give an empty file no data at all.
            for (boolean done = position == end; !done; ) {
                if (inflater.needsInput() && position < end) {
                    inflater.setInput(fill(input, position, end));
                    position += input.limit();
                }
                int count = inflater.inflate(output);
                done = inflater.finished();
                if (done || !output.hasRemaining()) {
                    give(entry, output.flip(), sink);
                    output.clear();
                } else if (count == 0 && position == end && inflater.needsInput()) {
                    throw entry.damaged("it ends early");
                }
            }
        } catch (DataFormatException e) {
            throw entry.damaged(String.valueOf(e.getMessage()));
        }
    }

    private void readRare(ZipMember entry, Sink sink) throws IOException {
        RareMethods library = zip.rareMethods();
        try (InputStream in = library.open(entry)) {
            Durable.Attempt<byte[]> next = () -> in.readNBytes(output.capacity());
            for (byte[] piece = library.call(entry, next); piece.length > 0; piece = library.call(entry, next)) {
                give(entry, ByteBuffer.wrap(piece), sink);
            }
        }
    }

    private ByteBuffer fill(ByteBuffer buffer, long position, long end) throws IOException {
        return zip.read(position, buffer.clear().limit((int) Math.min(buffer.capacity(), end - position)));
    }

    private void give(ZipMember entry, ByteBuffer piece, Sink sink) throws IOException {
        long before = given;
        given += piece.remaining();
        if (given > entry.size()) {
            throw entry.damaged("its size or CRC is wrong");
        }
        crc.update(piece);
        sink.take(piece.rewind(), before);
    }

    @Override
    public void close() {
        inflater.end();
        memory.close();
    }
}
