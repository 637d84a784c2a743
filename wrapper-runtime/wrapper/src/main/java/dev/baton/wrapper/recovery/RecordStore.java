package dev.baton.wrapper.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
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
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleSupplier;

/**
 * Holds a slot's {@link JobRecord}. It is stored twice, each copy synced in turn, so that one is whole at every moment
 * and the loss of either loses nothing. The stock wrapper's file is written too, and read if there is no record.
 */
public final class RecordStore {
    private static final String KIND = "job";
    private static final String STOCK = "wrapper_checkpoint.txt";
    private static final List<String> COPIES = List.of("job-a", "job-b");

    private final Slot slot;
    private final Platform platform;
    private final DoubleSupplier cpu;
    private final DoubleSupplier elapsed;
    private JobRecord record = JobRecord.BLANK;
    private byte[] lastSaved = new byte[0];
    private long sequence;

    /** The copy to write first: never the only one that is whole and current. */
    private int firstCopy;

    private boolean namesDurable;

    /**
     * Reads the slot's record, or begins with a blank one.
     *
     * @param cpu gives the job's CPU seconds at each save
     * @param elapsed gives its elapsed seconds
     * @throws IOException if a copy cannot be read, as it may be the newer one
     */
    public RecordStore(Slot slot, Platform platform, DoubleSupplier cpu, DoubleSupplier elapsed) throws IOException {
        this.cpu = cpu;
        this.elapsed = elapsed;
        this.slot = slot;
        this.platform = platform;
        for (int copy = 0; copy < COPIES.size(); copy++) {
            Optional<Header> header = Header.read(slot.state(COPIES.get(copy)), KIND);
            if (header.isPresent() && header.get().whole("sequence") > sequence) {
                sequence = header.get().whole("sequence");
                record = RecordFormat.decode(header.get());
                firstCopy = 1 - copy;
            }
        }
        if (sequence == 0 && Disk.exists(slot.file(STOCK))) {
            record = fromStock(new String(Files.readAllBytes(slot.file(STOCK)), UTF_8));
        }
    }

    /** The record of a slot that is only looked at. */
    public static JobRecord read(Slot slot, Platform platform) throws IOException {
        return new RecordStore(slot, platform, () -> 0, () -> 0).get();
    }

    /** The stock wrapper, too, ignores a file that is not three numbers. */
    private static JobRecord fromStock(String text) {
        String[] words = text.strip().split(" ", -1);
        if (!text.strip().matches("\\d{1,9}( \\d+(\\.\\d*)?){2}")) {
            return JobRecord.BLANK;
        }
        return JobRecord.BLANK
                .unpacked(List.of())
                .before(Integer.parseInt(words[0]), "")
                .withTimes(Double.parseDouble(words[1]), Double.parseDouble(words[2]));
    }

    /** The record as this start knows it. */
    public JobRecord get() {
        return record;
    }

    /** Changes the record in memory, to be stored by the next save. */
    public void set(JobRecord next) {
        record = next;
    }

    /** A number for a snapshot, which no stored record has used. */
    long newNumber() {
        return ++sequence;
    }

    /** When the record was last stored, in the file system's nanoseconds; 0 if it never was. */
    long storedAt() throws IOException {
        return FileState.of(slot.state(COPIES.get(1 - firstCopy)), platform).modified();
    }

    /** Saves the record, unless this start has already saved the same. */
    void saveIfChanged(JobRecord next) throws IOException {
        if (!Arrays.equals(lastSaved, RecordFormat.encode(next).encode(KIND))) {
            save(next);
        }
    }

    /** Changes the record and stores it durably, with the job's times. If that fails, the record is as it was. */
    public void save(JobRecord next) throws IOException {
        JobRecord timed = next.withTimes(cpu.getAsDouble(), elapsed.getAsDouble());
        lastSaved = new byte[0];
        store(timed);
        record = timed;
        lastSaved = RecordFormat.encode(timed).encode(KIND);
    }

    private void store(JobRecord next) throws IOException {
        byte[] bytes = RecordFormat.encode(next).put("sequence", ++sequence).encode(KIND);
        Path directory = Durable.directory(slot.file(Slot.STATE));
        for (int written = 0; written < COPIES.size(); written++) {
            try (FileChannel channel = overwrite(slot.state(COPIES.get(firstCopy)), bytes)) {
                channel.force(false);
            }
            firstCopy = 1 - firstCopy;
        }
        if (!namesDurable) {
            platform.syncDirectory(directory);
            namesDurable = true;
        }
        byte[] line = (next.tasksDone() + " " + Text.fixed(next.cpu(), 6) + " " + Text.fixed(next.elapsed(), 6) + "\n")
                .getBytes(UTF_8);
        try (FileChannel channel = overwrite(slot.file(STOCK), line)) {
            channel.truncate(line.length);
        }
    }

    /** Writes in place, which needs one sync where renaming needs two, and no new disk space. */
    private static FileChannel overwrite(Path file, byte[] bytes) throws IOException {
        FileChannel channel =
                Durable.patiently(() -> FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE));
        try {
            Durable.write(channel, ByteBuffer.wrap(bytes));
            return channel;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }
}
