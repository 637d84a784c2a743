package dev.baton.testkit;

import dev.baton.engine.client.SharedMemory;
import dev.baton.engine.client.SharedMemory.Channel;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** The client's side of one start of a job: it sends heartbeats and collects what the job says. */
final class Connection {
    private static final AtomicLong NAMES = new AtomicLong();

    final List<Report> reports = new CopyOnWriteArrayList<>();
    final Map<String, String> initData;
    private final Slot slot;
    private final SharedMemory memory;
    private final List<String> messages;
    private final Supplier<String> heartbeat;
    private volatile boolean open = true;

    /** Makes the kind of shared memory that a client on this system would. */
    Connection(Platform platform, Slot slot, List<String> messages, Supplier<String> heartbeat) throws IOException {
        this.slot = slot;
        this.messages = messages;
        this.heartbeat = heartbeat;
        String name = "boinc_" + platform.pid() + "_" + NAMES.incrementAndGet();
        Optional<ByteBuffer> named = platform.namedMapping("shm_" + name, SharedMemory.SIZE, true);
        initData = named.isPresent() ? Map.of("comm_obj_name", name) : Map.of("shm_key", "-1");
        if (named.isEmpty()) {
            Durable.publish(slot.file(Slot.MAPPED_FILE), new byte[SharedMemory.SIZE]);
        }
        memory = new SharedMemory(named.isPresent() ? named.get() : SharedMemory.map(slot.file(Slot.MAPPED_FILE)));
        Thread thread = new Thread(
                () -> {
                    while (open) {
                        exchange();
                        LockSupport.parkNanos(10_000_000);
                    }
                },
                "stand-in-client");
        thread.setDaemon(true);
        thread.start();
    }

    /** Only Windows has named mappings. */
    boolean isWindows() {
        return initData.containsKey("comm_obj_name");
    }

    boolean offer(Channel channel, String message) {
        return memory.offer(channel, message);
    }

    private synchronized void exchange() {
        String beat = heartbeat.get();
        if (!beat.isEmpty()) {
            memory.offer(Channel.HEARTBEAT, beat);
        }
        String status = memory.take(Channel.STATUS);
        if (!status.isEmpty()) {
            reports.add(Report.parse(status));
        }
        String graphics = memory.take(Channel.GRAPHICS_REPLY);
        if (!graphics.isEmpty()) {
            messages.add(graphics);
        }
        String word = memory.take(Channel.TRICKLE_UP);
        try {
            if (word.contains("<have_new_trickle_up/>")) {
                messages.add(Files.readString(slot.file("trickle_up.xml")));
                Files.delete(slot.file("trickle_up.xml"));
            }
            for (Path file :
                    word.contains("<have_new_upload_file/>") ? Durable.list(slot.directory()) : List.<Path>of()) {
                String name = String.valueOf(file.getFileName());
                if (name.startsWith("boinc_ufr_")) {
                    Files.delete(file);
                    Files.writeString(slot.file(name.replaceFirst("ufr", "ufs")), "<status>0</status>\n");
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A client looks once more after the exit. */
    void close() {
        open = false;
        exchange();
    }
}
