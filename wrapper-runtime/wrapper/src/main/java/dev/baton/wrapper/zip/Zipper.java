package dev.baton.wrapper.zip;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a zip on several cores. Files are cut into pieces that are deflated side by side, each knowing the end of the
 * one before it, so one large file is as quick as many small ones.
 */
public final class Zipper {
    private static final int LEVEL = 4;
    private static final int PIECE = 1 << 20;
    private static final int WINDOW = 1 << 15;

    /** A stretch of a file, before and after deflating. */
    private record Piece(ByteBuffer plain, ByteBuffer deflated) {}

    private final Workers workers;
    private final Iterator<Map.Entry<Path, Long>> waiting;
    private final Deque<Future<Piece>> started = new ArrayDeque<>();
    private final Runnable pause;
    private Map.@Nullable Entry<Path, Long> current;
    private long offset;

    private Zipper(Workers workers, Map<Path, Long> sizes, Runnable pause) {
        this.workers = workers;
        this.pause = pause;
        waiting = sizes.entrySet().iterator();
    }

    /**
     * Writes the zip durably.
     *
     * @param files each becomes an entry with its file's name, without the directory
     * @param pause is run between pieces of work, and may wait or throw
     */
    public static void write(Path zip, Collection<Path> files, Platform platform, Runnable pause) throws IOException {
        Map<Path, Long> sizes = new LinkedHashMap<>();
        boolean text = true;
        for (Path file : files) {
            sizes.put(file, Files.size(file));
            byte[] name = platform.nameBytes(file.getName(file.getNameCount() - 1));
            text &= Arrays.equals(name, new String(name, UTF_8).getBytes(UTF_8));
        }
        // A zip that has a name which is not UTF-8 marks none as text, and each byte stays as it is.
        Charset names = text ? UTF_8 : ISO_8859_1;
        Durable.replace(zip, channel -> {
            try (Workers workers = new Workers(Workers.COUNT);
                    FileChannel spool = FileChannel.open(
                            zip.resolveSibling(zip.getFileName() + ".spool.baton-tmp"),
                            StandardOpenOption.CREATE,
                            StandardOpenOption.READ,
                            StandardOpenOption.WRITE,
                            StandardOpenOption.DELETE_ON_CLOSE)) {
                Zipper zipper = new Zipper(workers, sizes, pause);
                // Finished but not closed: the channel still has to be synced.
                ZipArchiveOutputStream out = new ZipArchiveOutputStream(channel);
                out.setEncoding(names.name());
                for (Map.Entry<Path, Long> file : sizes.entrySet()) {
                    Path path = file.getKey();
                    String name = new String(platform.nameBytes(path.getName(path.getNameCount() - 1)), names);
                    ZipArchiveEntry entry = new ZipArchiveEntry(name);
                    entry.setUnixMode(UnixStat.FILE_FLAG | platform.mode(path));
                    entry.setTime(Files.getLastModifiedTime(path).toMillis());
                    zipper.add(out, spool, entry, file.getValue());
                }
                out.finish();
            }
        });
    }

    private void add(ZipArchiveOutputStream out, FileChannel spool, ZipArchiveEntry entry, long size)
            throws IOException {
        entry.setMethod(ZipEntry.DEFLATED);
        entry.setSize(size);
        // The library needs the CRC and the deflated size first, so all but the last piece wait in a file.
        CRC32 crc = new CRC32();
        spool.truncate(0);
        Piece piece = next();
        crc.update(piece.plain());
        for (long done = PIECE; done < size; done += PIECE) {
            Durable.write(spool, piece.deflated());
            piece = next();
            crc.update(piece.plain());
        }
        entry.setCrc(crc.getValue());
        entry.setCompressedSize(spool.size() + piece.deflated().remaining());
        InputStream spooled = new BufferedInputStream(
                CloseShieldInputStream.wrap(Channels.newInputStream(spool.position(0))), size > PIECE ? PIECE : 1);
        out.addRawArchiveEntry(
                entry,
                new SequenceInputStream(
                        spooled,
                        new ByteArrayInputStream(
                                piece.deflated().array(), 0, piece.deflated().remaining())));
    }

    /** The next piece in order, with a few more started behind it. */
    private Piece next() throws IOException {
        pause.run();
        while (started.size() < 2 * Workers.COUNT + 1 && (current != null || waiting.hasNext())) {
            Map.Entry<Path, Long> file = current != null ? current : waiting.next();
            long from = offset;
            boolean last = from + PIECE >= file.getValue();
            started.add(workers.start(() ->
                    deflate(file.getKey(), from, (int) Math.min(PIECE, file.getValue() - from), last)));
            current = last ? null : file;
            offset = last ? 0 : from + PIECE;
        }
        return Workers.result(started.remove());
    }

    private static Piece deflate(Path file, long from, int length, boolean last) throws IOException {
        int before = from == 0 ? 0 : WINDOW;
        Deflater deflater = new Deflater(LEVEL, true);
        try (FileChannel channel = FileChannel.open(file)) {
            byte[] plain = Durable.read(channel, from - before, ByteBuffer.allocate(before + length))
                    .array();
            if (before > 0) {
                deflater.setDictionary(plain, 0, before);
            }
            deflater.setInput(plain, before, length);
            if (last) {
                deflater.finish();
            }
            // Deflating adds at most a few bytes for each block, so one call takes all the input.
            byte[] deflated = new byte[length + length / 64 + 64];
            int count = deflater.deflate(deflated, 0, deflated.length, last ? Deflater.NO_FLUSH : Deflater.SYNC_FLUSH);
            if (count == deflated.length) {
                throw new IOException("deflating " + file + " gave more data than is possible");
            }
            return new Piece(ByteBuffer.wrap(plain, before, length), ByteBuffer.wrap(deflated, 0, count));
        } finally {
            deflater.end();
        }
    }
}
