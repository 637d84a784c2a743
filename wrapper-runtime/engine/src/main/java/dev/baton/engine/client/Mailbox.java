package dev.baton.engine.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.engine.client.SharedMemory.Channel;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;

/** Trickle messages, uploads and graphics addresses: all that goes by a file in the slot and a word to the client. */
public final class Mailbox {
    private static final int MAX_QUEUED = 1000;
    private static final String TRICKLE_DOWN = "trickle_down_";

    private final Slot slot;
    private final Log log;
    private final boolean standalone;
    private final Deque<String> trickles = new ArrayDeque<>();
    private final Map<String, String> graphics = new TreeMap<>();
    private boolean newUpload;
    private boolean announced;
    private volatile boolean hasMail;

    Mailbox(Slot slot, Log log, boolean standalone) {
        this.slot = slot;
        this.log = log;
        this.standalone = standalone;
    }

    public synchronized void trickleUp(String variety, String body) {
        if (trickles.size() == MAX_QUEUED) {
            throw new BatonException(MAX_QUEUED + " trickle messages are waiting: the client takes one a second");
        } else if (!standalone) {
            trickles.add(SharedMemory.element("variety", variety) + body);
            hasMail = true;
        }
    }

    public synchronized Optional<String> trickleDown() throws IOException {
        for (Path file : Durable.list(slot.directory())) {
            if (String.valueOf(file.getFileName()).startsWith(TRICKLE_DOWN) && Files.size(file) > 0) {
                String text = new String(Files.readAllBytes(file), UTF_8);
                Files.delete(file);
                return Optional.of(text);
            }
        }
        return Optional.empty();
    }

    public synchronized void upload(String logicalName) throws IOException {
        try (FileChannel file = FileChannel.open(slot.resolve(logicalName), StandardOpenOption.WRITE)) {
            file.force(true);
        }
        if (!standalone) {
            Files.write(slot.file("boinc_ufr_" + logicalName), new byte[0]);
            newUpload = true;
            hasMail = true;
        }
    }

    public OptionalInt uploadStatus(String logicalName) throws IOException {
        Path file = slot.file("boinc_ufs_" + logicalName);
        String text = Files.exists(file) ? Files.readString(file) : "";
        return text.contains("</status>")
                ? OptionalInt.of((int) SharedMemory.number(text, "status"))
                : OptionalInt.empty();
    }

    /** The client does not unescape these, so text that would need escaping is refused. */
    public synchronized void graphics(String tag, String address) {
        if (address.contains("<")) {
            throw new IllegalArgumentException("an address cannot hold '<'");
        }
        String message = "<" + tag + ">" + address + "</" + tag + ">";
        SharedMemory.encode(message);
        graphics.put(tag, message);
        hasMail = !standalone;
    }

    boolean hasMail() {
        return hasMail;
    }

    synchronized void send(SharedMemory memory) {
        graphics.values().removeIf(message -> memory.offer(Channel.GRAPHICS_REPLY, message));
        if (!memory.unread(Channel.TRICKLE_UP)) {
            String word =
                    (nextTrickle() ? "<have_new_trickle_up/>\n" : "") + (newUpload ? "<have_new_upload_file/>\n" : "");
            if (!word.isEmpty()) {
                memory.overwrite(Channel.TRICKLE_UP, word);
            }
            newUpload = false;
        }
        hasMail = newUpload || !trickles.isEmpty() || !graphics.isEmpty();
    }

    /** There is one file for trickles, so the next waits until the client has moved the last one away. */
    private boolean nextTrickle() {
        Path file = slot.file("trickle_up.xml");
        if (trickles.isEmpty()) {
            return false;
        } else if (Files.exists(file)) {
            // One that an earlier start left behind has to be announced again.
            boolean leftOver = !announced;
            announced = true;
            return leftOver;
        }
        try {
            Durable.publish(file, trickles.remove().getBytes(UTF_8));
            announced = true;
            return true;
        } catch (IOException e) {
            log.line("a trickle message could not be written: " + Text.cause(e));
            return false;
        }
    }
}
