package dev.baton.engine.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.InitData;
import dev.baton.engine.io.Disk;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** The eight message channels between a client and an app. A channel's first byte is set while it is unread. */
public final class SharedMemory {
    public static final int SIZE = 8 * 1024;

    private static final int CHANNEL_SIZE = 1024;

    /** The channels that are in use. The other two carry replies to control and requests for graphics. */
    public enum Channel {
        CONTROL(0),
        GRAPHICS_REPLY(3),
        HEARTBEAT(4),
        STATUS(5),
        TRICKLE_UP(6),
        TRICKLE_DOWN(7);

        private final int start;

        Channel(int index) {
            start = index * CHANNEL_SIZE;
        }
    }

    private final ByteBuffer memory;

    public SharedMemory(ByteBuffer memory) {
        this.memory = memory;
    }

    /** Attaches whichever kind {@code init_data.xml} names; empty if it is not there. */
    static Optional<SharedMemory> attach(Slot slot, InitData data, Platform platform) throws IOException {
        Optional<String> name = data.text("comm_obj_name");
        int key = (int) data.number("shm_key", 0);
        Optional<ByteBuffer> memory;
        if (name.isPresent()) {
            memory = platform.namedMapping("shm_" + name.get(), SIZE, false);
        } else if (key != -1) {
            memory = key == 0 ? Optional.empty() : platform.attachSegment(key, SIZE);
        } else {
            Path file = slot.file(Slot.MAPPED_FILE);
            memory = Disk.exists(file) && Files.size(file) >= SIZE ? Optional.of(map(file)) : Optional.empty();
        }
        return memory.isPresent() ? Optional.of(new SharedMemory(memory.get())) : Optional.empty();
    }

    public static ByteBuffer map(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return channel.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
        }
    }

    public boolean unread(Channel channel) {
        boolean set = memory.get(channel.start) != 0;
        VarHandle.acquireFence();
        return set;
    }

    /** Takes the unread message; empty if there is none. */
    public String take(Channel channel) {
        if (!unread(channel)) {
            return "";
        }
        int start = channel.start;
        byte[] bytes = new byte[CHANNEL_SIZE - 1];
        memory.get(start + 1, bytes);
        VarHandle.releaseFence();
        memory.put(start, (byte) 0);
        int length = 0;
        while (length < bytes.length && bytes[length] != 0) {
            length++;
        }
        return new String(bytes, 0, length, UTF_8);
    }

    /** Sends a message, unless the last one is still unread. */
    public boolean offer(Channel channel, String message) {
        boolean free = !unread(channel);
        if (free) {
            overwrite(channel, message);
        }
        return free;
    }

    public void overwrite(Channel channel, String message) {
        int start = channel.start;
        memory.put(start + 1, encode(message));
        VarHandle.releaseFence();
        memory.put(start, (byte) 1);
    }

    /** A message's bytes, if they fit in a channel. */
    static byte[] encode(String message) {
        byte[] bytes = (message + "\0").getBytes(UTF_8);
        if (bytes.length >= CHANNEL_SIZE) {
            throw new IllegalArgumentException(
                    "a message to the client is limited to " + (CHANNEL_SIZE - 2) + " bytes");
        }
        return bytes;
    }

    /** The number after a tag in a message, as BOINC finds it: 0 if there is none. */
    public static double number(String message, String tag) {
        int start = message.indexOf("<" + tag + ">");
        int end = message.indexOf('<', start + 1);
        try {
            return start < 0 || end < 0 ? 0 : Double.parseDouble(message.substring(start + tag.length() + 2, end));
        } catch (NumberFormatException e) {
            return 0;
        }
    }
}
