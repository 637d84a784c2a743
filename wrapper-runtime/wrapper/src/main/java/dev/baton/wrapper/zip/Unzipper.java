package dev.baton.wrapper.zip;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** Unpacks a zip into a directory, and nowhere else. */
public final class Unzipper implements Closeable {
    private static final int BUFFER = 1 << 18;
    private static final int WRITE_BEHIND = 32 * BUFFER;
    private static final int MAX_LINK = 4096;

    private final ZipFile zip;
    private final Path root;
    private final Runnable pause;
    private final Map<String, ZipArchiveEntry> entries = new LinkedHashMap<>();
    private final Set<Path> checkedDirectories = new HashSet<>();

    /**
     * Opens a zip and checks every entry's name.
     *
     * @param pause is run between pieces of work, and may wait or throw
     */
    public Unzipper(Path file, Path directory, Runnable pause) throws IOException {
        this.pause = pause;
        root = directory.toRealPath();
        zip = ZipFile.builder().setSeekableByteChannel(FileChannel.open(file)).get();
        for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
            Path target = root.resolve(entry.getName().replace('\\', '/')).normalize();
            if (!target.startsWith(root)) {
                zip.close();
                throw new IOException("the entry " + entry.getName() + " would leave the slot");
            } else if (!target.equals(root)) {
                entries.put(root.relativize(target).toString(), entry);
            }
        }
    }

    /** The entries' paths, relative to the directory. */
    public Set<String> names() {
        return entries.keySet();
    }

    /** The bytes that the entries say they have. None is allowed to be larger than it says. */
    public long size() {
        double total = 0;
        for (ZipArchiveEntry entry : entries.values()) {
            total += Math.max(0, entry.getSize());
        }
        return (long) total;
    }

    /** Unpacks these entries, over any files that are there. Nothing is synced. */
    public void extract(Collection<String> names) throws IOException {
        Queue<String> files = new ConcurrentLinkedQueue<>();
        List<String> links = new ArrayList<>();
        for (String name : names) {
            ZipArchiveEntry entry = entry(name);
            makeDirectory(entry.isDirectory() ? root.resolve(name) : Durable.directoryOf(root.resolve(name)));
            if (!entry.isDirectory()) {
                (entry.isUnixSymlink() ? links : files).add(name);
            }
        }
        try (Workers workers = new Workers(Workers.COUNT)) {
            List<Future<Boolean>> results = new ArrayList<>();
            for (int i = Math.min(Workers.COUNT, files.size()); i > 0; i--) {
                results.add(workers.start(() -> extractAll(files)));
            }
            for (Future<Boolean> result : results) {
                Workers.result(result);
            }
        }
        // Links come last, so that no file is written through one.
        for (String name : links) {
            link(name);
        }
    }

    private ZipArchiveEntry entry(String name) {
        return Objects.requireNonNull(entries.get(name), name);
    }

    private void makeDirectory(Path directory) throws IOException {
        if (!directory.equals(root) && checkedDirectories.add(directory)) {
            makeDirectory(Durable.directoryOf(directory));
            if (!Files.isDirectory(directory)) {
                Files.createDirectory(directory);
            } else if (!directory.toRealPath().startsWith(root)) {
                throw new IOException(root.relativize(directory) + " is a link that leaves the slot");
            }
        }
    }

    private boolean extractAll(Queue<String> files) throws IOException {
        byte[] buffer = new byte[BUFFER];
        Inflater inflater = new Inflater(true);
        try {
            for (String name = files.poll(); name != null; name = files.poll()) {
                inflater.reset();
                extractFile(name, inflater, buffer);
            }
            return true;
        } finally {
            files.clear();
            inflater.end();
        }
    }

    private void extractFile(String name, Inflater inflater, byte[] buffer) throws IOException {
        ZipArchiveEntry entry = entry(name);
        Path target = root.resolve(name);
        Files.deleteIfExists(target);
        CRC32 crc = new CRC32();
        long size = 0;
        try (InputStream in = open(entry, inflater);
                OutputStream out = new FileOutputStream(target.toFile())) {
            for (int count;
                    size <= entry.getSize() && (count = in.readNBytes(buffer, 0, buffer.length)) > 0;
                    size += count) {
                pause.run();
                crc.update(buffer, 0, count);
                out.write(buffer, 0, count);
                if ((size + count) % WRITE_BEHIND == 0 || (size > 0 && size + count == entry.getSize())) {
                    Platform.current().startWriting(target);
                }
            }
        } catch (IOException e) {
            throw new IOException("the entry " + name + ": " + Text.cause(e), e);
        }
        if (size != entry.getSize() || crc.getValue() != entry.getCrc()) {
            throw new IOException("the entry " + name + " is damaged: its size or CRC is wrong");
        }
        if ((entry.getUnixMode() & 0777) != 0) {
            Platform.current().setMode(target, entry.getUnixMode());
        }
        Files.setLastModifiedTime(target, FileTime.fromMillis(entry.getTime()));
    }

    /** The library inflates in pieces of 512 bytes, which is slow, so the usual method gets a larger buffer. */
    private InputStream open(ZipArchiveEntry entry, Inflater inflater) throws IOException {
        if (entry.getMethod() != ZipEntry.DEFLATED || !zip.canReadEntryData(entry)) {
            return zip.getInputStream(entry);
        }
        return new InflaterInputStream(
                zip.getRawInputStream(entry), inflater, (int) Math.min(1 << 16, 1 + entry.getCompressedSize()));
    }

    private void link(String name) throws IOException {
        Path link = root.resolve(name);
        try (InputStream in = zip.getInputStream(entry(name))) {
            Path target = Path.of(new String(in.readNBytes(MAX_LINK), UTF_8));
            if (!Durable.directoryOf(link)
                            .toRealPath()
                            .resolve(target)
                            .normalize()
                            .startsWith(root)
                    || !Durable.directoryOf(link).toRealPath().startsWith(root)) {
                throw new IOException("the entry " + name + " is a link that leaves the slot");
            }
            Files.deleteIfExists(link);
            Files.createSymbolicLink(link, target);
        }
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
