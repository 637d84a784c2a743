package dev.baton.wrapper.zip;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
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
import java.util.Collections;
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

    /** A stretch of a file, before and after deflating. Deflating an array would hold up the collector, and so all threads. */
    private record Piece(ByteBuffer plain, ByteBuffer deflated) {}

    private final Workers workers;
    private final Iterator<Map.Entry<Path, Long>> waiting;
    private final Deque<Future<Piece>> started = new ArrayDeque<>();
    private final Deque<Piece> spare = new ArrayDeque<>();
    private final int longestPiece;
    private final Runnable pause;
    private Map.@Nullable Entry<Path, Long> current;
    private long offset;

    private Zipper(Workers workers, Map<Path, Long> sizes, Runnable pause) {
        this.workers = workers;
        this.pause = pause;
        longestPiece = (int) Math.min(PIECE, sizes.isEmpty() ? 0 : Collections.max(sizes.values()));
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
                            StandardOpenOption.TRUNCATE_EXISTING,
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
        Piece piece = next();
        crc.update(piece.plain());
        for (long done = PIECE; done < size; done += PIECE) {
            Durable.write(spool, piece.deflated());
            spare.add(piece);
            piece = next();
            crc.update(piece.plain());
        }
        entry.setCrc(crc.getValue());
        byte[] last = new byte[piece.deflated().remaining()];
        piece.deflated().get(last);
        spare.add(piece);
        InputStream data = new ByteArrayInputStream(last);
        entry.setCompressedSize(last.length + (size > PIECE ? spool.size() : 0));
        if (size > PIECE) {
            data = new SequenceInputStream(
                    CloseShieldInputStream.wrap(Channels.newInputStream(spool.position(0))), data);
        }
        out.addRawArchiveEntry(entry, data);
        if (size > PIECE) {
            spool.truncate(0);
        }
    }

    /** The next piece in order, with a few more started behind it. */
    private Piece next() throws IOException {
        pause.run();
        while (started.size() < 2 * Workers.COUNT + 1 && (current != null || waiting.hasNext())) {
            Map.Entry<Path, Long> file = current != null ? current : waiting.next();
            long from = offset;
            boolean last = from + PIECE >= file.getValue();
            Piece piece = spare.isEmpty() ? newPiece() : spare.remove();
            started.add(workers.start(() ->
                    deflate(piece, file.getKey(), from, (int) Math.min(PIECE, file.getValue() - from), last)));
            current = last ? null : file;
            offset = last ? 0 : from + PIECE;
        }
        return Workers.result(started.remove());
    }

    private Piece newPiece() {
        // Deflating adds at most a few bytes for each block, so one call takes all the input.
        return new Piece(
                ByteBuffer.allocateDirect(WINDOW + longestPiece),
                ByteBuffer.allocateDirect(longestPiece + longestPiece / 64 + 64));
    }

    private static Piece deflate(Piece piece, Path file, long from, int length, boolean last) throws IOException {
        int before = from == 0 ? 0 : WINDOW;
        Deflater deflater = new Deflater(LEVEL, true);
        try (FileChannel channel = FileChannel.open(file)) {
            ByteBuffer plain =
                    Durable.read(channel, from - before, piece.plain().clear().limit(before + length));
            if (before > 0) {
                deflater.setDictionary(plain.slice(0, before));
            }
            deflater.setInput(plain.position(before).slice());
            if (last) {
                deflater.finish();
            }
            deflater.deflate(piece.deflated().clear(), last ? Deflater.NO_FLUSH : Deflater.SYNC_FLUSH);
            if (!piece.deflated().hasRemaining()) {
                throw new IOException("deflating " + file + " gave more data than is possible");
            }
            piece.deflated().flip();
            return piece;
        } finally {
            deflater.end();
        }
    }
}
