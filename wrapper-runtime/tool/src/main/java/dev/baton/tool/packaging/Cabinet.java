package dev.baton.tool.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.Deflater;

/** Writes a Microsoft cabinet, the archive that every Windows can unpack by itself. Equal files give equal bytes. */
final class Cabinet {
    private static final int BLOCK = 32768;
    private static final int MAX_COUNT = 65535;
    private static final int MAX_NAME = 255;
    private static final int HEADERS = 36 + 8;
    private static final short MSZIP = 1;
    private static final short NAME_IS_UTF8 = 0x80;
    private static final short ARCHIVE = 0x20;
    /** 1 January 2020 in DOS's form. */
    private static final short DATE = (2020 - 1980) << 9 | 1 << 5 | 1;

    private final ByteArrayOutputStream entries = new ByteArrayOutputStream();
    private final ByteArrayOutputStream blocks = new ByteArrayOutputStream();
    private byte[] block = new byte[BLOCK];
    private byte[] previous = new byte[BLOCK];
    private int filled;
    private int blockCount;

    private Cabinet() {}

    /** The keys are relative paths with forward slashes. */
    static void write(Path cab, Map<String, Path> files) throws IOException {
        if (files.isEmpty() || files.size() > MAX_COUNT) {
            throw new BatonException("a cabinet holds 1 to " + MAX_COUNT + " files, not " + files.size());
        }
        Cabinet cabinet = new Cabinet();
        for (Map.Entry<String, Path> file : new TreeMap<>(files).entrySet()) {
            cabinet.add(file.getKey(), file.getValue());
        }
        if (cabinet.filled > 0) {
            cabinet.endBlock();
        }
        try (OutputStream out = Files.newOutputStream(cab)) {
            out.write(cabinet.headers(files.size()));
            cabinet.entries.writeTo(out);
            cabinet.blocks.writeTo(out);
        }
    }

    private void add(String name, Path file) throws IOException {
        byte[] stored = name.replace('/', '\\').getBytes(UTF_8);
        if (stored.length > MAX_NAME) {
            throw new BatonException("the name " + name + " is longer than a cabinet's " + MAX_NAME + " bytes");
        }
        int start = position();
        try (InputStream in = Files.newInputStream(file)) {
            filled += in.readNBytes(block, filled, BLOCK - filled);
            while (filled == BLOCK) {
                endBlock();
                filled = in.readNBytes(block, 0, BLOCK);
            }
        }
        byte[] bytes = new byte[16 + stored.length + 1];
        ByteBuffer entry = littleEndian(bytes);
        entry.putInt(position() - start).putInt(start).putShort((short) 0);
        entry.putShort(DATE).putShort((short) 0);
        entry.putShort(stored.length == name.length() ? ARCHIVE : ARCHIVE | NAME_IS_UTF8);
        entry.put(stored);
        entries.writeBytes(bytes);
    }

    private int position() {
        return blockCount * BLOCK + filled;
    }

    /** Each block is a whole deflate stream, which may refer back into the block before it. */
    private void endBlock() {
        if (blockCount == MAX_COUNT) {
            throw new BatonException("a cabinet holds less than 2 GiB");
        }
        byte[] bytes = new byte[8 + 2 * BLOCK];
        ByteBuffer data = littleEndian(bytes).position(8);
        data.put((byte) 'C').put((byte) 'K');
        Deflater deflater = new Deflater(Deflater.BEST_COMPRESSION, true);
        if (blockCount > 0) {
            deflater.setDictionary(previous);
        }
        deflater.setInput(block, 0, filled);
        deflater.finish();
        while (!deflater.finished()) {
            deflater.deflate(data);
        }
        deflater.end();
        data.flip().putShort(4, (short) (data.limit() - 8)).putShort(6, (short) filled);
        data.putInt(0, checksum(data));
        blocks.write(bytes, 0, data.limit());
        byte[] spare = previous;
        previous = block;
        block = spare;
        filled = 0;
        blockCount++;
    }

    /** The exclusive or of the words after the checksum's own. The format takes the last bytes in reverse order. */
    private static int checksum(ByteBuffer data) {
        int sum = 0;
        int at = 4;
        for (; at + 4 <= data.limit(); at += 4) {
            sum ^= data.getInt(at);
        }
        int tail = 0;
        for (; at < data.limit(); at++) {
            tail = tail << 8 | Byte.toUnsignedInt(data.get(at));
        }
        return sum ^ tail;
    }

    /** The cabinet's header and that of its one folder. */
    private byte[] headers(int fileCount) {
        int firstBlock = HEADERS + entries.size();
        byte[] bytes = new byte[HEADERS];
        ByteBuffer header = littleEndian(bytes).put("MSCF".getBytes(UTF_8));
        header.putInt(8, firstBlock + blocks.size()).putInt(16, HEADERS);
        header.put(24, (byte) 3).put(25, (byte) 1).putShort(26, (short) 1).putShort(28, (short) fileCount);
        header.putInt(36, firstBlock).putShort(40, (short) blockCount).putShort(42, MSZIP);
        return bytes;
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
