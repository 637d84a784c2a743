package dev.baton.wrapper.recovery;

import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Keeps Baton's copies from taking a job past its disk bound. It says how much may be copied, and it measures the
 * slot now and then, deleting copies when the job's own files have grown to need the room.
 */
final class DiskRoom {
    /** Copies are made up to this share of the bound, and deleted above the next. */
    private static final double FILL = 0.8;

    private static final double LIMIT = 0.9;

    /** A measurement runs on the thread that answers the client, so it takes only this many entries at a tick. */
    private static final int ENTRIES_PER_TICK = 500;

    /** It is repeated after a second, plus this long for each entry: about a thousand times what it costs. */
    private static final long PAUSE_NANOS = 1_000_000_000;

    private static final long NANOS_PER_ENTRY = 10_000_000;

    /** Copies that fill less than this share of the bound hardly matter, and are looked at so much less often. */
    private static final double SLIGHT = 0.01;

    private static final int SLIGHT_PAUSES = 20;

    private final Slot slot;
    private final SnapshotStore store;
    private final OptionalLong bound;
    private final Clock clock;
    private final Log log;
    private final ReentrantLock inUse = new ReentrantLock();
    private final Deque<Path> unmeasured = new ArrayDeque<>();
    private volatile List<Path> outputs = List.of();
    private volatile List<String> leastNeededFirst = List.of();
    private volatile boolean watching;
    private long bytes;
    private long copies;
    private long entries;
    private volatile long nextMeasurement;

    DiskRoom(Slot slot, SnapshotStore store, OptionalLong bound, Clock clock, Log log) {
        this.slot = slot;
        this.store = store;
        this.bound = bound;
        this.clock = clock;
        this.log = log;
    }

    /** How many bytes may be copied, beside the job's files as they are now. Most of the free space is left to the job. */
    long forCopies(Snapshot now) throws IOException {
        // The JDK gives 0 if it cannot tell. A disk that really is full refuses the copy.
        long free = slot.directory().toFile().getUsableSpace();
        long room = free == 0 ? Long.MAX_VALUE : free / 4;
        if (bound.isEmpty()) {
            return room;
        }
        long used = now.bytesInSlot() + Disk.sizeBelow(slot.file(Slot.STATE)) + Disk.sizeBelow(slot.file(Slot.LOG));
        for (Path output : outputs) {
            used += Disk.sizeBelow(output);
        }
        return Math.min(room, (long) (FILL * bound.getAsLong()) - used);
    }

    /** Notes the job's result files, which the client counts too: those behind its links that began as absent. */
    void countOutputsOf(Snapshot firstBaseline) {
        List<Path> found = new ArrayList<>();
        for (Map.Entry<Path, FileState> file : firstBaseline.files().entrySet()) {
            if (file.getValue().kind() == FileState.Kind.ABSENT && Snapshot.isOutside(file.getKey())) {
                found.add(slot.directory().resolve(file.getKey()));
            }
        }
        outputs = found;
    }

    /** Notes that there are copies, and which snapshots of work to give up first. */
    void watch(List<String> snapshots) {
        long soon = clock.nanos() + PAUSE_NANOS;
        if (!watching || (!snapshots.equals(leastNeededFirst) && nextMeasurement - soon > 0)) {
            nextMeasurement = soon;
        }
        leastNeededFirst = snapshots;
        watching = bound.isPresent();
    }

    /** Stops any deleting, until {@link #release}. */
    void hold() {
        inUse.lock();
    }

    void release() {
        inUse.unlock();
    }

    void tick() {
        if (!watching || clock.nanos() - nextMeasurement < 0 || !inUse.tryLock()) {
            return;
        }
        try {
            measureSome();
        } catch (IOException e) {
            unmeasured.clear();
            nextMeasurement = clock.nanos() + PAUSE_NANOS;
            log.warning("the job's use of the disk cannot be measured: " + Text.cause(e));
        } finally {
            inUse.unlock();
        }
    }

    private void measureSome() throws IOException {
        if (unmeasured.isEmpty()) {
            bytes = 0;
            copies = 0;
            entries = 0;
            unmeasured.add(slot.directory());
            unmeasured.addAll(outputs);
        }
        for (int i = 0; i < ENTRIES_PER_TICK && !unmeasured.isEmpty(); i++, entries++) {
            Path path = unmeasured.remove();
            long size = Disk.measure(path, unmeasured);
            bytes += size;
            copies += path.startsWith(slot.file(Slot.STATE)) ? size : 0;
        }
        if (unmeasured.isEmpty()) {
            int pauses = copies < SLIGHT * bound.orElseThrow() ? SLIGHT_PAUSES : 1;
            nextMeasurement = clock.nanos() + pauses * PAUSE_NANOS + entries * NANOS_PER_ENTRY;
            makeRoom(bytes);
        }
    }

    private void makeRoom(long used) throws IOException {
        long left = used;
        long limit = (long) (LIMIT * bound.orElseThrow());
        for (String name : leastNeededFirst) {
            left -= left > limit ? giveUp(Durable.directoryOf(slot.state(name)), "saved work") : 0;
        }
        left -= left > limit ? giveUp(store.originals(), "the files to start over from") : 0;
        if (left > bound.getAsLong()) {
            store.deleteAll();
            watching = false;
        }
    }

    private long giveUp(Path copies, String what) throws IOException {
        long size = Disk.sizeBelow(copies);
        if (size > 0) {
            log.line("the job is near its disk bound; deleting " + Text.size(size) + " of copies of " + what);
            Durable.deleteTree(copies);
        }
        return size;
    }
}
