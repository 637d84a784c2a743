package dev.baton.engine.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.engine.client.SharedMemory.Channel;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import dev.baton.engine.xml.XmlText;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;

/**
 * Trickle messages, uploads and graphics addresses: all that goes by a file in the slot and a word to the client. The client takes one
 * message a second, so messages wait on disk, where neither a quit nor a power cut loses them.
 */
public final class Mailbox {
    private static final int MAX_QUEUED = 1000;
    private static final String TRICKLE_UP = "trickle_up.xml";
    private static final String TRICKLE_DOWN = "trickle_down_";

    private final Slot slot;
    private final Path directory;
    private final boolean standalone;
    private final Platform platform;
    private final MessageFolder outgoing;
    private final MessageFolder incoming;
    private final int leftOver;
    private final List<Path> read = new ArrayList<>();
    private final Map<String, String> graphics = new TreeMap<>();
    private Handover handover;
    private boolean newUpload;
    private long sent;
    private volatile boolean hasMail;

    /** Where the message in the slot's one trickle file stands. */
    private enum Handover {
        NONE,
        TO_ANNOUNCE,
        ANNOUNCED
    }

    private Mailbox(Slot slot, Path directory, boolean standalone, Platform platform) throws IOException {
        this.slot = slot;
        this.directory = directory;
        this.standalone = standalone;
        this.platform = platform;
        outgoing = new MessageFolder(directory.resolve("out"));
        incoming = new MessageFolder(directory.resolve("in"));
        leftOver = outgoing.size();
        handover = Disk.exists(slot.file(TRICKLE_UP)) ? Handover.TO_ANNOUNCE : Handover.NONE;
        newUpload = Disk.exists(directory)
                && Durable.list(slot.directory()).stream().anyMatch(file -> named(file, "boinc_ufr_"));
        hasMail = !standalone && (handover != Handover.NONE || leftOver > 0 || newUpload);
    }

    /** Opens this job's mail. Any that another job left in the slot is not its own. */
    static Mailbox open(Slot slot, JobInfo info, Platform platform) throws IOException {
        String owner = Text.digest(List.of(info.initData().workunit(), info.result()));
        return new Mailbox(slot, slot.state("mail-" + owner), info.standalone(), platform);
    }

    /** Queues a message for the server, durably. */
    public void trickleUp(String variety, String body) throws IOException {
        if (!standalone) {
            synchronized (this) {
                if (outgoing.size() >= leftOver + MAX_QUEUED) {
                    throw new BatonException(
                            MAX_QUEUED + " trickle messages are waiting: the client takes one a second");
                }
                outgoing.add((XmlText.element("variety", variety) + body).getBytes(UTF_8));
                hasMail = true;
            }
        }
    }

    /** The oldest message from the server. A restart gives it again, unless a checkpoint has been made since. */
    public synchronized Optional<String> trickleDown() throws IOException {
        for (Path file : Durable.list(slot.directory())) {
            if (named(file, TRICKLE_DOWN) && Files.size(file) > 0) {
                incoming.add(Files.readAllBytes(file));
                Durable.delete(file);
            }
        }
        Optional<Path> file = incoming.first();
        if (file.isEmpty()) {
            return Optional.empty();
        }
        String text = new String(Files.readAllBytes(file.get()), UTF_8);
        incoming.pass();
        read.add(file.get());
        return Optional.of(text);
    }

    /** The messages from the server that the app has had so far, to {@link #forget} once a checkpoint holds their effect. */
    public synchronized List<Path> readSoFar() {
        return List.copyOf(read);
    }

    public synchronized void forget(List<Path> messages) throws IOException {
        for (Path message : messages) {
            Durable.delete(message);
        }
        read.removeAll(new HashSet<>(messages));
    }

    /** Asks for an upload, durably. */
    public synchronized void upload(String logicalName) throws IOException {
        try (FileChannel file = FileChannel.open(slot.resolve(logicalName), StandardOpenOption.WRITE)) {
            file.force(true);
        }
        if (!standalone) {
            // This directory makes the next start look for requests that the client has not seen.
            Durable.directory(directory);
            Files.write(slot.file("boinc_ufr_" + logicalName), new byte[0]);
            platform.syncDirectory(slot.directory());
            newUpload = true;
            hasMail = true;
        }
    }

    public OptionalInt uploadStatus(String logicalName) throws IOException {
        Path file = slot.file("boinc_ufs_" + logicalName);
        String text = Disk.exists(file) ? Files.readString(file) : "";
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

    /** Whether there is anything that the client has not taken yet. */
    boolean hasMail() {
        return hasMail;
    }

    /** How many times the client has been told of mail. */
    synchronized long sent() {
        return sent;
    }

    synchronized void send(SharedMemory memory) throws IOException {
        graphics.values().removeIf(message -> memory.offer(Channel.GRAPHICS_REPLY, message));
        if (memory.unread(Channel.TRICKLE_UP)) {
            return;
        }
        if (handover == Handover.ANNOUNCED && !Disk.exists(slot.file(TRICKLE_UP))) {
            handover = Handover.NONE;
        }
        Optional<Path> next = outgoing.first();
        if (handover == Handover.NONE && next.isPresent()) {
            Durable.rename(next.get(), slot.file(TRICKLE_UP));
            outgoing.pass();
            handover = Handover.TO_ANNOUNCE;
        }
        String word = (handover == Handover.TO_ANNOUNCE ? "<have_new_trickle_up/>\n" : "")
                + (newUpload ? "<have_new_upload_file/>\n" : "");
        if (!word.isEmpty()) {
            memory.overwrite(Channel.TRICKLE_UP, word);
            sent++;
        }
        handover = handover == Handover.NONE ? Handover.NONE : Handover.ANNOUNCED;
        newUpload = false;
        hasMail = !word.isEmpty() || handover != Handover.NONE || !graphics.isEmpty();
    }

    private static boolean named(Path file, String prefix) {
        return String.valueOf(file.getFileName()).startsWith(prefix);
    }
}
