package dev.baton.engine.cache;

import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Text;
import dev.baton.shims.gpu.Parameter;
import dev.baton.shims.os.Platform;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.zip.CRC32;

/** A directory of compiled programs. Any fault in it is only a miss. */
public final class KernelCache {
    public static final long MAX_BYTES = 256 << 20;

    private static final String KIND = "kernels";

    /** A compiled program, with each kernel's parameters. */
    public record Entry(ByteBuffer binary, Map<String, List<Parameter>> kernels) {}

    private final Path directory;
    private final long maxBytes;

    public KernelCache(Path directory, long maxBytes) {
        this.directory = directory;
        this.maxBytes = maxBytes;
    }

    /** The entry for exactly this key, which holds all that the compiled code depends on. */
    public Optional<Entry> find(List<String> key) {
        Path file = directory.resolve(Text.digest(key));
        try (FileChannel channel = FileChannel.open(file)) {
            Header header = Header.read(channel, KIND);
            long length = channel.size() - channel.position();
            if (!List.copyOf(header.under("key.").values()).equals(key) || length != header.whole("length")) {
                return Optional.empty();
            }
            ByteBuffer binary = Durable.read(channel, channel.position(), ByteBuffer.allocate((int) length));
            if (crc(binary) != header.whole("crc")) {
                return Optional.empty();
            }
            Map<String, List<Parameter>> kernels = new TreeMap<>();
            for (Map.Entry<String, String> kernel : header.under("kernel.").entrySet()) {
                kernels.put(kernel.getKey(), parameters(kernel.getValue()));
            }
            file.toFile().setLastModified(System.currentTimeMillis());
            return Optional.of(new Entry(binary, kernels));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Adds an entry, then drops the least recently used ones beyond the cap. It needs no sync, being checksummed. */
    public void add(List<String> key, Entry entry) throws IOException {
        Header header = new Header().put("length", entry.binary().remaining()).put("crc", crc(entry.binary()));
        for (Map.Entry<String, List<Parameter>> kernel : entry.kernels().entrySet()) {
            StringJoiner list = new StringJoiner(";");
            kernel.getValue()
                    .forEach(parameter -> list.add(parameter.kind() + "," + parameter.name() + "," + parameter.type()));
            header.put("kernel." + kernel.getKey(), list);
        }
        for (int i = 0; i < key.size(); i++) {
            header.put("key." + i, key.get(i));
        }
        Path file = Files.createDirectories(directory).resolve(Text.digest(key));
        Path temporary =
                directory.resolve(file.getFileName() + "." + Platform.current().pid() + "." + System.nanoTime());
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
        // Times are read once, because other jobs change them meanwhile.
        Map<File, Long> used = new HashMap<>();
        Durable.list(directory)
                .forEach(file -> used.put(file.toFile(), file.toFile().lastModified()));
        List<Map.Entry<File, Long>> newestFirst = new ArrayList<>(used.entrySet());
        newestFirst.sort(Map.Entry.<File, Long>comparingByValue().reversed());
        long total = 0;
        for (Map.Entry<File, Long> file : newestFirst) {
            total += file.getKey().length();
            if (total > maxBytes) {
                Files.deleteIfExists(file.getKey().toPath());
            }
        }
    }

    private static List<Parameter> parameters(String list) {
        List<Parameter> parameters = new ArrayList<>();
        for (String parameter : list.split(";", -1)) {
            String[] parts = parameter.split(",", 3);
            if (parts.length == 3) {
                parameters.add(new Parameter(Parameter.Kind.valueOf(parts[0]), parts[2], parts[1]));
            }
        }
        return parameters;
    }

    private static long crc(ByteBuffer bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes.duplicate());
        return crc.getValue();
    }
}
