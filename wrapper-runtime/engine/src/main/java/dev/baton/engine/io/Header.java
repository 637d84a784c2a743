package dev.baton.engine.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.Api;
import dev.baton.device.Fingerprint;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32;

/**
 * The start of every file that Baton stores: {@code baton KIND VERSION LENGTH CRC}, then that many bytes of
 * {@code name=value} lines with that CRC-32.
 */
public final class Header {
    private static final String VERSION = "1";
    private static final int FIRST_LINE = 80;

    private final Map<String, String> fields = new LinkedHashMap<>();

    public Header put(String name, Object value) {
        fields.put(name, value.toString());
        return this;
    }

    /** Adds each entry under a prefix. */
    public Header putAll(String prefix, Map<String, String> entries) {
        for (Map.Entry<String, String> entry : entries.entrySet()) {
            put(prefix + entry.getKey(), entry.getValue());
        }
        return this;
    }

    public Header putDevice(String prefix, Optional<Fingerprint> device) {
        if (device.isPresent()) {
            Fingerprint print = device.get();
            put(prefix + "api", print.api().name()).put(prefix + "platform", print.platform());
            put(prefix + "model", print.model()).put(prefix + "architecture", print.architecture());
            put(prefix + "driver", print.driver()).put(prefix + "pci", print.pciAddress());
            put(prefix + "uuid", print.uuid());
        }
        return this;
    }

    public boolean has(String name) {
        return fields.containsKey(name);
    }

    /** A field's text; empty if there is none. */
    public String text(String name) {
        return fields.getOrDefault(name, "");
    }

    /** A field's whole number; 0 if there is none. */
    public long whole(String name) {
        return has(name) ? Long.parseLong(text(name)) : 0;
    }

    /** A field's number; 0 if there is none. */
    public double number(String name) {
        return has(name) ? Double.parseDouble(text(name)) : 0;
    }

    /** The fields under a prefix, without it, in their order. */
    public Map<String, String> under(String prefix) {
        Map<String, String> found = new LinkedHashMap<>();
        for (Map.Entry<String, String> field : fields.entrySet()) {
            if (field.getKey().startsWith(prefix)) {
                found.put(field.getKey().substring(prefix.length()), field.getValue());
            }
        }
        return found;
    }

    public Optional<Fingerprint> device(String prefix) {
        if (!has(prefix + "api")) {
            return Optional.empty();
        }
        return Optional.of(new Fingerprint(
                Api.valueOf(text(prefix + "api")),
                text(prefix + "platform"),
                text(prefix + "model"),
                text(prefix + "architecture"),
                text(prefix + "driver"),
                text(prefix + "pci"),
                text(prefix + "uuid")));
    }

    public byte[] encode(String kind) {
        StringBuilder lines = new StringBuilder();
        for (Map.Entry<String, String> field : fields.entrySet()) {
            lines.append(escape(field.getKey()).replace("=", "%3D")).append('=');
            lines.append(escape(field.getValue())).append('\n');
        }
        byte[] body = lines.toString().getBytes(UTF_8);
        return (firstLine(kind, body) + lines).getBytes(UTF_8);
    }

    /**
     * Reads a file's header; empty if the file is missing, damaged or of another kind.
     *
     * @throws IOException if it cannot be read, and so may be perfectly good
     */
    public static Optional<Header> read(Path file, String kind) throws IOException {
        if (!Disk.exists(file)) {
            return Optional.empty();
        }
        try (FileChannel channel = Durable.patiently(() -> FileChannel.open(file))) {
            return Optional.of(read(channel, kind));
        } catch (DamagedFileException e) {
            return Optional.empty();
        }
    }

    /** Reads a file's header, and leaves the channel just after it. */
    public static Header read(FileChannel channel, String kind) throws IOException {
        ByteBuffer start = Durable.read(channel, 0, ByteBuffer.allocate((int) Math.min(FIRST_LINE, channel.size())));
        String text = new String(start.array(), StandardCharsets.ISO_8859_1);
        String first = text.substring(0, text.indexOf('\n') + 1);
        String[] words = first.split(" ", -1);
        int length = words.length == 5 ? length(words[3]) : -1;
        if (length < 0 || length > channel.size()) {
            throw new DamagedFileException("its header is damaged");
        } else if (!words[2].equals(VERSION)) {
            throw new DamagedFileException("it has format version " + words[2] + ", and this Baton reads " + VERSION);
        }
        byte[] body = Durable.read(channel, first.length(), ByteBuffer.allocate(length))
                .array();
        if (!first.equals(firstLine(kind, body))) {
            throw new DamagedFileException("its header fails its checksum");
        }
        channel.position((long) first.length() + length);
        Header header = new Header();
        for (String line : new String(body, UTF_8).split("\n", -1)) {
            int equals = line.indexOf('=');
            if (equals >= 0) {
                header.put(unescape(line.substring(0, equals)), unescape(line.substring(equals + 1)));
            }
        }
        return header;
    }

    private static int length(String word) {
        try {
            return Integer.parseInt(word);
        } catch (NumberFormatException e) {
            return -1;
        }
    }

    private static String firstLine(String kind, byte[] body) {
        CRC32 crc = new CRC32();
        crc.update(body);
        return "baton " + kind + " " + VERSION + " " + body.length + " " + Long.toHexString(crc.getValue()) + "\n";
    }

    private static String escape(String text) {
        return text.replace("%", "%25").replace("\n", "%0A");
    }

    private static String unescape(String text) {
        return text.replace("%3D", "=").replace("%0A", "\n").replace("%25", "%");
    }
}
