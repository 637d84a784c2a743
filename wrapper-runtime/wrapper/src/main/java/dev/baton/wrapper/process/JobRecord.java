package dev.baton.wrapper.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.device.RestartRule.Seat;
import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * How far the wrapper has come. It is kept twice, each copy synced in turn, so that one is whole at every moment and
 * the loss of either loses nothing. The stock wrapper's file is written too, and read if there is no record.
 */
public final class JobRecord {
    private static final String KIND = "job";
    private static final String STOCK = "wrapper_checkpoint.txt";
    private static final List<String> COPIES = List.of("job-a", "job-b");

    private final Slot slot;
    private long sequence;

    /** Whether the inputs have been unzipped, which must never happen twice. */
    public boolean prepared;

    public String workunit = "";
    public int tasksDone;

    /** A short name for the definitions of the tasks that are done; empty after the stock wrapper. */
    public String tasksDigest = "";

    public double cpu;
    public double elapsed;

    /** The progress of the task that is next. */
    public double fraction;

    /** Where the zips that were unpacked can still be found. */
    public final List<String> zips = new ArrayList<>();

    /** The GPU that last wrote the next task's checkpoint, or that started it; empty if it has not started. */
    public Optional<Seat> recorded = Optional.empty();

    /** The GPU on which a process task last ran. */
    Optional<Seat> running = Optional.empty();

    /** The stamp of the task's checkpoint file when {@link #recorded} was last right. */
    String stamp = "";

    /** Whether there may be {@code device_files} of another model or driver than {@link #running}'s. */
    boolean foreignFiles;

    /** Whether starting over had begun and may not have ended. */
    boolean startingOver;

    public JobRecord(Slot slot) {
        this.slot = slot;
    }

    /** The slot's record, or a blank one. */
    public static JobRecord read(Slot slot) throws IOException {
        JobRecord record = new JobRecord(slot);
        for (String copy : COPIES) {
            Optional<Header> header = Header.read(slot.state(copy), KIND);
            if (header.isPresent() && header.get().whole("sequence") > record.sequence) {
                record.take(header.get());
            }
        }
        if (record.sequence == 0 && Files.exists(slot.file(STOCK))) {
            record.takeStock(new String(Files.readAllBytes(slot.file(STOCK)), UTF_8)
                    .strip()
                    .split(" ", -1));
        }
        return record;
    }

    /** A blank record that replaces this one when it is saved. */
    public JobRecord blank() {
        JobRecord next = new JobRecord(slot);
        next.sequence = sequence;
        return next;
    }

    private void takeStock(String[] words) {
        try {
            if (words.length == 3) {
                cpu = Double.parseDouble(words[1]);
                elapsed = Double.parseDouble(words[2]);
                tasksDone = Math.max(0, Integer.parseInt(words[0]));
                prepared = true;
            }
        } catch (NumberFormatException damaged) {
            cpu = 0;
            elapsed = 0;
        }
    }

    private void take(Header header) {
        sequence = header.whole("sequence");
        prepared = true;
        workunit = header.text("workunit");
        tasksDone = (int) header.whole("tasks-done");
        tasksDigest = header.text("tasks");
        cpu = header.number("cpu");
        elapsed = header.number("elapsed");
        fraction = header.number("fraction");
        zips.clear();
        zips.addAll(header.under("zip.").values());
        recorded = seat(header, "recorded.");
        running = seat(header, "running.");
        stamp = header.text("stamp");
        startingOver = header.has("starting-over");
        foreignFiles = header.has("foreign-files");
    }

    /** Saves it durably, with the job's times as they are now. */
    public void save(Accounts accounts) throws IOException {
        cpu = accounts.cpu();
        elapsed = accounts.elapsed();
        Header header = new Header().put("sequence", ++sequence).put("workunit", workunit);
        header.put("tasks-done", tasksDone).put("tasks", tasksDigest).put("stamp", stamp);
        header.put("cpu", Text.fixed(cpu, 6))
                .put("elapsed", Text.fixed(elapsed, 6))
                .put("fraction", Text.fixed(fraction, 6));
        for (int i = 0; i < zips.size(); i++) {
            header.put("zip." + i, zips.get(i));
        }
        put(header, "recorded.", recorded);
        put(header, "running.", running);
        if (startingOver) {
            header.put("starting-over", true);
        }
        if (foreignFiles) {
            header.put("foreign-files", true);
        }
        byte[] bytes = header.encode(KIND);
        Path directory = Durable.directory(slot.file(Slot.STATE));
        boolean created = false;
        for (String copy : COPIES) {
            created |= !Files.exists(slot.state(copy));
            overwrite(slot.state(copy), bytes, true);
        }
        if (created) {
            Platform.current().syncDirectory(directory);
        }
        overwrite(
                slot.file(STOCK),
                (tasksDone + " " + Text.fixed(cpu, 6) + " " + Text.fixed(elapsed, 6) + "\n").getBytes(UTF_8),
                false);
    }

    /** Writes in place, which needs one sync where renaming needs two. A header gives its own length. */
    private static void overwrite(Path file, byte[] bytes, boolean header) throws IOException {
        try (FileChannel channel =
                Durable.patiently(() -> FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE))) {
            Durable.write(channel, ByteBuffer.wrap(bytes));
            if (header) {
                channel.force(false);
            } else {
                channel.truncate(bytes.length);
            }
        }
    }

    /** Moves on to a task that has not started. */
    public void moveTo(int task, String digest) {
        tasksDone = task;
        tasksDigest = digest;
        fraction = 0;
        recorded = Optional.empty();
        stamp = "";
    }

    private static void put(Header header, String prefix, Optional<Seat> seat) {
        if (seat.isPresent()) {
            header.put(prefix + "type", seat.get().type())
                    .put(prefix + "number", seat.get().number());
            header.putDevice(prefix, seat.get().fingerprint());
        }
    }

    private static Optional<Seat> seat(Header header, String prefix) {
        return header.has(prefix + "number")
                ? Optional.of(new Seat(
                        header.text(prefix + "type"), (int) header.whole(prefix + "number"), header.device(prefix)))
                : Optional.empty();
    }
}
