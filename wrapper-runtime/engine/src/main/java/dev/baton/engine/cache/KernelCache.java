package dev.baton.engine.cache;

import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Text;
import dev.baton.shims.gpu.KernelInfo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.zip.CRC32;

/** A directory of compiled programs, which the jobs of a project share. */
public final class KernelCache {
    public static final long MAX_BYTES = 256 << 20;

    private static final String KIND = "kernels";

    /** A compiled program, with each kernel's parameters. */
    public record Entry(ByteBuffer binary, Map<String, KernelInfo> kernels) {}

    private final Path directory;
    private final long maxBytes;

    public KernelCache(Path directory, long maxBytes) {
        this.directory = directory;
        this.maxBytes = maxBytes;
    }

    /** The entry for exactly this key, which holds all that the compiled code depends on. Damage is an error. */
    public Optional<Entry> find(List<String> key) throws IOException {
        Path file = directory.resolve(Text.digest(key));
        try (FileChannel channel = FileChannel.open(file)) {
            Header header = Header.read(channel, KIND);
            long length = channel.size() - channel.position();
            if (!List.copyOf(header.under("key.").values()).equals(key)) {
                return Optional.empty();
            } else if (length != header.whole("length")) {
                throw new IOException(file + " has the wrong length");
            }
            ByteBuffer binary = Durable.read(channel, channel.position(), ByteBuffer.allocate((int) length));
            if (crc(binary) != header.whole("crc")) {
                throw new IOException(file + " fails its checksum");
            }
            Map<String, KernelInfo> kernels = new TreeMap<>();
            for (Map.Entry<String, String> kernel : header.under("kernel.").entrySet()) {
                kernels.put(kernel.getKey(), KernelInfo.decode(kernel.getValue()));
            }
            // If this fails, the entry is only dropped sooner.
            file.toFile().setLastModified(System.currentTimeMillis());
            return Optional.of(new Entry(binary, kernels));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** Adds an entry, then drops the least recently used ones beyond the cap. It needs no sync, being checksummed. */
    public void add(List<String> key, Entry entry) throws IOException {
        Header header = new Header().put("length", entry.binary().remaining()).put("crc", crc(entry.binary()));
        for (Map.Entry<String, KernelInfo> kernel : entry.kernels().entrySet()) {
            header.put("kernel." + kernel.getKey(), kernel.getValue().encode());
        }
        for (int i = 0; i < key.size(); i++) {
            header.put("key." + i, key.get(i));
        }
        Path file = Files.createDirectories(directory).resolve(Text.digest(key));
        Path temporary = directory.resolve(file.getFileName() + "."
                + ProcessHandle.current().pid() + "." + Thread.currentThread().getId());
        try {
            try (FileChannel channel = Durable.create(temporary)) {
                Durable.write(channel, ByteBuffer.wrap(header.encode(KIND)));
                Durable.write(channel, entry.binary().duplicate());
            }
            Durable.rename(temporary, file);
        } finally {
            Files.deleteIfExists(temporary);
        }
        trim();
    }

    private void trim() throws IOException {
        // Attributes are read once, because other jobs change and delete files meanwhile.
        Map<Path, BasicFileAttributes> files = new HashMap<>();
        for (Path file : Durable.list(directory)) {
            Disk.attributes(file).ifPresent(attributes -> files.put(file, attributes));
        }
        List<Map.Entry<Path, BasicFileAttributes>> newestFirst = new ArrayList<>(files.entrySet());
        newestFirst.sort(Map.Entry.comparingByValue(
                Comparator.comparing(BasicFileAttributes::lastModifiedTime).reversed()));
        long total = 0;
        for (Map.Entry<Path, BasicFileAttributes> file : newestFirst) {
            total += file.getValue().size();
            if (total > maxBytes) {
                Files.deleteIfExists(file.getKey());
            }
        }
    }

    private static long crc(ByteBuffer bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes.duplicate());
        return crc.getValue();
    }
}
