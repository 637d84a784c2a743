package dev.baton.wrapper.zip;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** Reads a zip's entries, on any threads. Damage is a {@link BatonException}, and a failing disk an IOException. */
final class ZipReader implements Closeable {
    /** Takes an entry's contents, a piece at a time. */
    @FunctionalInterface
    interface Sink {
        /** The first {@code count} bytes of the buffer follow the {@code before} that it has had. */
        void take(byte[] buffer, int count, long before) throws IOException;
    }

    private final ZipChannel channel;
    private final ZipFile zip;

    ZipReader(Path file) throws IOException {
        Optional<BasicFileAttributes> found = Disk.attributes(file);
        if (found.isEmpty() || !found.get().isRegularFile()) {
            throw new BatonException(file + (found.isEmpty() ? " is missing" : " is not a file"));
        }
        channel = new ZipChannel(file, found.get().size());
        try {
            // The format's own encoding, for names that are not marked as UTF-8.
            zip = parse(
                    "it",
                    () -> ZipFile.builder()
                            .setSeekableByteChannel(channel)
                            .setCharset(Charset.forName("IBM437"))
                            .get());
        } catch (IOException | BatonException e) {
            channel.close();
            throw e;
        }
    }

    List<ZipArchiveEntry> entries() {
        return Collections.list(zip.getEntries());
    }

    /** Reads a whole entry and checks it. It gives little more than the size that it claims, whatever it holds. */
    void read(ZipArchiveEntry entry, Inflater inflater, byte[] buffer, Sink sink) throws IOException {
        String what = "the entry " + entry.getName();
        if (!zip.canReadEntryData(entry)) {
            throw new BatonException(what + " is encrypted, or compressed by a method that Baton lacks");
        }
        CRC32 crc = new CRC32();
        long size = 0;
        inflater.reset();
        try (InputStream in = parse(what, () -> open(entry, inflater))) {
            for (int count;
                    size <= entry.getSize() && (count = parse(what, () -> in.readNBytes(buffer, 0, buffer.length))) > 0;
                    size += count) {
                crc.update(buffer, 0, count);
                sink.take(buffer, count, size);
            }
        }
        if (size != entry.getSize() || crc.getValue() != entry.getCrc()) {
            throw new BatonException(what + " is damaged: its size or CRC is wrong");
        }
    }

    /** The library inflates in pieces of 512 bytes, which is slow, so the usual method gets a larger buffer. */
    private InputStream open(ZipArchiveEntry entry, Inflater inflater) throws IOException {
        if (entry.getMethod() != ZipEntry.DEFLATED) {
            return zip.getInputStream(entry);
        }
        return new InflaterInputStream(
                zip.getRawInputStream(entry), inflater, (int) Math.min(1 << 16, 1 + entry.getCompressedSize()));
    }

    /** Runs a call into the library. Whatever it throws means damage, unless the disk has failed. */
    private <T> T parse(String what, Durable.Attempt<T> call) throws IOException {
        T result;
        try {
            result = call.run();
        } catch (IOException | RuntimeException e) {
            channel.checkDisk();
            Throwable cause = e.getCause() == null ? e : e.getCause();
            throw new BatonException(
                    what + " is damaged: " + (cause.getMessage() == null ? "it ends early" : cause.getMessage()));
        } catch (NoClassDefFoundError optionalDecoder) {
            throw new BatonException(what + " is compressed by a method that Baton lacks");
        }
        channel.checkDisk();
        return result;
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
