package dev.baton.engine.job;

import dev.baton.BatonException;
import dev.baton.Output;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.job.OutputList.Entry;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A job's results. A new file is written in its place. One that would replace a file is staged beside it, because the job needs that
 * file again if it is restarted, and takes its place only once the job is on record as finished.
 */
final class Outputs {
    enum Kind {
        WHOLE,
        APPENDED,
        /** Written whole, but by Baton, so the app may not write it too. */
        HITS
    }

    private record Named(String name, Kind kind) {}

    private final Slot slot;
    private final Inputs inputs;
    private final OutputList list;
    private final Map<Path, Named> byTarget = new HashMap<>();

    /** The results that belong to the work at hand: those written in this start, or before the checkpoint that it resumed. */
    private final Set<String> current = new HashSet<>();

    private final Map<String, Object> writeLocks = new ConcurrentHashMap<>();
    private @Nullable Map<String, Entry> entries;
    private int count;

    Outputs(Slot slot, Path directory, Inputs inputs) {
        this.slot = slot;
        this.inputs = inputs;
        list = new OutputList(directory);
    }

    /** Notes that the app has a result of this name, and refuses it if another result goes to the same file. */
    synchronized void name(String logicalName, Kind kind) throws IOException {
        Named named = new Named(key(logicalName), kind);
        Path target = slot.target(logicalName).normalize();
        Named other = byTarget.putIfAbsent(target, named);
        if (other != null && (other.kind() != kind || !other.name().equals(named.name()))) {
            throw new BatonException(
                    "the results " + other.name() + " and " + logicalName + " would both be written to " + target);
        }
    }

    synchronized boolean isAppended(String logicalName) {
        return byTarget.containsValue(new Named(key(logicalName), Kind.APPENDED));
    }

    /** Replaces a result whole. */
    void write(String logicalName, Output.Contents contents) throws IOException {
        synchronized (writeLocks.computeIfAbsent(key(logicalName), name -> new Object())) {
            Durable.replace(claim(logicalName, Kind.WHOLE), channel -> {
                // The app may close the stream, but the channel has to stay open for the sync.
                OutputStream stream = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16) {
                    @Override
                    public void close() throws IOException {
                        flush();
                    }
                };
                contents.writeTo(stream);
                stream.flush();
            });
        }
    }

    /** Puts a result on the list, and returns the file to write. An appended one is staged only over a declared input, so that a job can go on with its own. */
    synchronized Path claim(String logicalName, Kind kind) throws IOException {
        String name = key(logicalName);
        Entry entry = entries().get(name);
        if (entry == null) {
            Path target = slot.target(name);
            if (Disk.isDirectory(target)) {
                throw new FileSystemException(target.toString(), null, "Is a directory");
            }
            entry = new Entry(count, name, kind == Kind.WHOLE ? Disk.exists(target) : inputs.includes(target), false);
            put(entry);
        }
        current.add(name);
        return entry.file(slot);
    }

    /** The file behind a logical name, as the app has left it. */
    synchronized Path resolve(String logicalName) throws IOException {
        Entry entry = current.contains(key(logicalName)) ? entries().get(key(logicalName)) : null;
        return entry != null && entry.staged() ? entry.file(slot) : slot.resolve(logicalName);
    }

    /** Puts a result in its place for good, because the client is about to read it. */
    synchronized void release(String logicalName) throws IOException {
        Entry entry = current.contains(key(logicalName)) ? entries().get(key(logicalName)) : null;
        if (entry == null || entry.uploaded()) {
            return;
        } else if (entry.staged() && inputs.includes(slot.target(logicalName))) {
            throw new IllegalArgumentException(
                    logicalName + " is an input too, so it is not replaced until the job has finished");
        }
        moveIntoPlace(slot, entry);
        put(new Entry(entry.number(), entry.name(), false, true));
    }

    /** How many results have been begun. A checkpoint holds this. */
    synchronized int count() {
        return count;
    }

    /** Takes on the results from before a checkpoint, and takes back those that earlier starts began after it. */
    synchronized void resume(int countAtCheckpoint) throws IOException {
        for (Entry entry : List.copyOf(entries().values())) {
            if (entry.number() < countAtCheckpoint) {
                current.add(entry.name());
            } else if (!current.contains(entry.name())) {
                takeBack(entry);
            }
        }
    }

    /** Takes back the results that were begun after a checkpoint. */
    synchronized void rollBack(int countAtCheckpoint) throws IOException {
        current.clear();
        resume(countAtCheckpoint);
    }

    /** Takes back what only an earlier start wrote, so that the list holds exactly the finished job's results. */
    void finish() throws IOException {
        for (Object lock : writeLocks.values()) {
            synchronized (lock) {
                // Another thread's write has now ended, well or badly.
            }
        }
        resume(0);
    }

    synchronized boolean anyStaged() throws IOException {
        return entries().values().stream().anyMatch(Entry::staged);
    }

    /** The bytes that the results have so far. */
    synchronized long size() throws IOException {
        long bytes = 0;
        for (Entry entry : entries().values()) {
            bytes += Disk.sizeBelow(entry.file(slot));
        }
        return bytes;
    }

    /** Copies the results so far into a directory of work that is being set aside. */
    synchronized void copyTo(Path aside) throws IOException {
        for (Entry entry : entries().values()) {
            if (Disk.exists(entry.file(slot))) {
                Durable.copy(entry.file(slot), copyOf(entry, aside));
                new OutputList(aside).put(entry);
            }
        }
    }

    /** Replaces the results with those that {@link #copyTo} put aside. */
    synchronized void replaceFrom(Path aside) throws IOException {
        rollBack(0);
        for (Entry uploaded : entries().values()) {
            list.remove(uploaded);
        }
        entries().clear();
        for (Entry entry : new OutputList(aside).read()) {
            put(entry);
            Durable.copy(copyOf(entry, aside), entry.file(slot));
        }
    }

    private static Path copyOf(Entry entry, Path aside) {
        return aside.resolve("output-" + entry.number());
    }

    private void takeBack(Entry entry) throws IOException {
        if (!entry.uploaded()) {
            if (!inputs.includes(entry.file(slot))) {
                Durable.delete(entry.file(slot));
            }
            list.remove(entry);
            entries().remove(entry.name());
        }
    }

    /** Moves a finished job's staged results into place. It can be run again if it is cut short. */
    static void commit(Slot slot, Path directory) throws IOException {
        for (Entry entry : new OutputList(directory).read()) {
            moveIntoPlace(slot, entry);
        }
    }

    /** Deletes an unfinished job's staged results, which the client knows nothing of. */
    static void discardStaged(Slot slot, Path directory) throws IOException {
        for (Entry entry : new OutputList(directory).read()) {
            if (entry.staged()) {
                Durable.delete(entry.file(slot));
            }
        }
    }

    private static void moveIntoPlace(Slot slot, Entry entry) throws IOException {
        if (entry.staged()) {
            Path target = slot.target(entry.name());
            if (Disk.exists(entry.file(slot))) {
                Durable.rename(entry.file(slot), target);
            }
            Durable.syncDirectoryOf(target);
        }
    }

    private void put(Entry entry) throws IOException {
        list.put(entry);
        entries().put(entry.name(), entry);
        count = Math.max(count, entry.number() + 1);
    }

    private Map<String, Entry> entries() throws IOException {
        if (entries == null) {
            Map<String, Entry> found = new HashMap<>();
            for (Entry entry : list.read()) {
                found.put(entry.name(), entry);
                count = Math.max(count, entry.number() + 1);
            }
            entries = found;
        }
        return entries;
    }

    private static String key(String logicalName) {
        return Path.of(logicalName).normalize().toString();
    }
}
