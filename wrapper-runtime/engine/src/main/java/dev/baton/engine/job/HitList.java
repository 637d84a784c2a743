package dev.baton.engine.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.DeviceArray;
import dev.baton.ElementType;
import dev.baton.Hits;
import dev.baton.Message;
import dev.baton.engine.checkpoint.Payload;
import dev.baton.engine.checkpoint.Section;
import dev.baton.engine.checkpoint.Staging;
import dev.baton.engine.device.GpuArray;
import dev.baton.engine.device.JobDevice;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * {@link Hits}. Kernels append to one array while the hits of the batch before are read from a second, and then the two are
 * swapped. Its part of a checkpoint is the hits that have been collected.
 */
final class HitList<A> implements Hits<A>, Section {
    /** How many hits one batch of work found. */
    record Fill(String name, long found, int capacity) {
        double share() {
            return (double) found / capacity;
        }

        @Override
        public String toString() {
            return name + " has room for " + capacity + " hits at once, and got " + found;
        }
    }

    private static final int MAX_MARGIN = 65_536;

    private final String name;
    private final ElementType<A> type;
    private final int capacity;
    private final int width;
    private final LifeCycle life;
    private final JobOutcome outcome;
    private final Runnable collectAll;
    private final Position position;
    private final HitRecords records;

    /** Each has a margin beyond the capacity, for a kernel that does not test its index. */
    private final GpuArray<A> filling;

    private final GpuArray<A> filled;
    private final GpuArray<A> values;
    private final GpuArray<int[]> fillingCount;
    private final GpuArray<int[]> filledCount;
    private final GpuArray<int[]> ownCounter;
    private DeviceArray<int[]> counter;
    private @Nullable Function<A, String> format;

    // The last phases of the loop that found hits, and that read them.
    private int foundIn = -1;
    private int readIn = -1;

    /** {@code collectAll} takes the hits that are still on the device, outside the loop. */
    HitList(
            String name,
            ElementType<A> type,
            int capacity,
            int width,
            JobDevice device,
            LifeCycle life,
            JobOutcome outcome,
            Position position,
            Runnable collectAll) {
        if (capacity < 1 || width < 1 || (long) capacity * width > HitRecords.MAX_BYTES / type.bytes()) {
            throw new IllegalArgumentException("the hits " + name + " cannot have a capacity of " + capacity
                    + " and a width of " + width + ": both must be positive, and need no more than 1 GiB");
        }
        this.name = name;
        this.type = type;
        this.capacity = capacity;
        this.width = width;
        this.life = life;
        this.outcome = outcome;
        this.position = position;
        this.collectAll = collectAll;
        records = new HitRecords(type, width);
        filling = device.array(type, ((long) capacity + Math.min(capacity, MAX_MARGIN)) * width);
        filled = device.array(type, filling.count());
        values = filling.head((long) capacity * width);
        fillingCount = device.array(ElementType.INT, 1);
        filledCount = device.array(ElementType.INT, 1);
        ownCounter = device.array(ElementType.INT, 1);
        counter = ownCounter;
        format = hit -> decimal(type, hit);
    }

    private static String decimal(ElementType<?> type, Object hit) {
        StringJoiner line = new StringJoiner(" ");
        for (int i = 0; i < Array.getLength(hit); i++) {
            line.add(
                    type.floating()
                            ? String.valueOf(Array.get(hit, i))
                            : Long.toUnsignedString(
                                    Array.getLong(hit, i) & (-1L >>> (Long.SIZE - Byte.SIZE * type.bytes()))));
        }
        return line.toString();
    }

    @Override
    public DeviceArray<A> values() {
        return values;
    }

    @Override
    public DeviceArray<int[]> counter() {
        return counter;
    }

    @Override
    public Hits<A> countedIn(DeviceArray<int[]> cell) {
        life.requireDeclaring();
        if (cell.count() != 1) {
            throw new IllegalArgumentException(
                    "the counter of the hits " + name + " must be a slice of one element, not the " + cell);
        }
        // A kernel that was given the old one would count where nobody looks.
        ownCounter.close();
        counter = cell;
        return this;
    }

    @Override
    public Hits<A> lines(Function<A, String> newFormat) {
        format = Objects.requireNonNull(newFormat);
        return this;
    }

    @Override
    public Hits<A> withoutFile() {
        life.requireDeclaring();
        format = null;
        return this;
    }

    @Override
    public A read() {
        if (life.phase() == LifeCycle.Phase.DECLARING) {
            throw new IllegalStateException("the hits " + name + " cannot be read before the state is restored");
        } else if (life.phase() == LifeCycle.Phase.LOOPING) {
            readIn = position.phase();
            refuseReadingWhileFinding();
        } else {
            collectAll.run();
        }
        ByteBuffer sorted = records.sorted();
        A all = type.newArray(sorted.remaining() / type.bytes());
        type.decode(sorted, all, 0);
        return all;
    }

    private void refuseReadingWhileFinding() {
        if (readIn == foundIn) {
            throw outcome.fail(Message.of("the hits " + name
                    + " were read in a phase that finds some, and so not all of them: read them in a later one"));
        }
    }

    /** Queues taking the count of the batch that ends here. */
    void seal() {
        fillingCount.copyFrom(counter);
        counter.fill(0);
    }

    /** Takes the hits of the batch before the last swap, which the device has finished, unless they were too many. */
    Fill collect() {
        long found = Integer.toUnsignedLong(ByteBuffer.wrap(filledCount.readFinished(1))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getInt());
        if (found > filled.count() / width && marginIsUsedUp()) {
            throw outcome.fail(
                    Message.of(new Fill(name, found, capacity) + ". The kernel wrote past the end of the array:"
                            + " have it test that the index is below the capacity, or raise that"));
        } else if (found > 0 && found <= capacity && !records.add(filled.readFinished((int) found * width))) {
            throw outcome.fail(Message.of("the hits " + name + " have passed the limit of 1 GiB"));
        }
        if (found > 0 && life.phase() == LifeCycle.Phase.LOOPING) {
            foundIn = position.phase();
            refuseReadingWhileFinding();
        }
        return new Fill(name, found, capacity);
    }

    private boolean marginIsUsedUp() {
        byte[] last = filled.slice(filled.count() - width, width).readFinished(width);
        return !Arrays.equals(last, new byte[last.length]);
    }

    void swap() {
        filling.swap(filled);
        fillingCount.swap(filledCount);
    }

    /** The name of its output, if it has one. */
    Optional<String> file() {
        return format == null ? Optional.empty() : Optional.of(name);
    }

    void writeTo(OutputStream stream) throws IOException {
        Function<A, String> line = Objects.requireNonNull(format);
        ByteBuffer sorted = records.sorted();
        int bytes = width * type.bytes();
        Writer text = new BufferedWriter(new OutputStreamWriter(stream, UTF_8));
        for (int at = 0; at < sorted.limit(); at += bytes) {
            A hit = type.newArray(width);
            type.decode(sorted.slice(at, bytes), hit, 0);
            String words = line.apply(hit);
            text.append(words).append(words.isEmpty() ? "" : "\n");
        }
        text.flush();
    }

    @Override
    public String shape() {
        return "hits " + type + "[" + width + "] " + name;
    }

    @Override
    public void capture(Staging staging) {
        records.save(staging);
    }

    @Override
    public void load(Payload payload) throws IOException {
        startFresh();
        records.replace(payload.readAllBytes());
    }

    /** What a trial launch found before the state was restored does not count. */
    @Override
    public void startFresh() {
        counter.fill(0);
    }
}
