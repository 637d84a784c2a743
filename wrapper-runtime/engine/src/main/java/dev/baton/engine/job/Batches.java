package dev.baton.engine.job;

import dev.baton.Phase;
import dev.baton.engine.device.Pacer;
import dev.baton.engine.io.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one phase into batches, and those into slices. While the device works on one batch, this waits for the one before,
 * collects its hits, and tells the {@link BatchSizer} how it went. Places in the phase are unsigned.
 */
final class Batches {
    /** A ragged slice gets work-groups of one, so only the last few numbers of a range go into one. */
    private static final long GROUP = 256;

    /** Work that found more hits than there is room for, and must be done again. */
    record Overflow(long from, long count, HitList.Fill fill) {}

    private record Queued(long from, long count, long began, Optional<Pacer.Batch> mark, long ended) {}

    private final Phase phase;
    private final BatchSizer sizer;
    private final Harvest harvest;
    private final LazyDevice device;
    private final Clock clock;
    private long from;
    private long planned;
    private long count;
    private long began;
    private long lastDone;
    private @Nullable Queued previous;
    /** Every stretch that has overflowed. None is forgotten, or two could undo each other for ever where no save succeeds. */
    private final List<Overflow> crowded = new ArrayList<>();

    Batches(Phase phase, Harvest harvest, LazyDevice device, Clock clock) {
        this.phase = phase;
        this.harvest = harvest;
        this.device = device;
        this.clock = clock;
        sizer = new BatchSizer(phase.multiple(), phase.most());
        lastDone = clock.nanos();
    }

    /** The size of the slice that starts here. */
    long nextSlice(long done) {
        if (count == 0) {
            from = done;
            planned = plan(done);
            began = clock.nanos();
        }
        long slice = Math.min(planned - count, sizer.mostPerSlice());
        long afterThis = phase.last() - phase.first() - done;
        if (Long.compareUnsigned(afterThis, slice - 1) < 0) {
            long even = phase.multiple() * Math.max(1, GROUP / Long.lowestOneBit(phase.multiple()));
            slice = afterThis + 1 > even && even > 0 ? afterThis + 1 - (afterThis + 1) % even : afterThis + 1;
        }
        return slice;
    }

    private long plan(long done) {
        long size = sizer.size();
        for (Overflow stretch : crowded) {
            long before = stretch.from() - done;
            if (Long.compareUnsigned(done, stretch.from()) < 0) {
                size = Long.compareUnsigned(before, size) < 0 ? sizer.sizeUpTo((double) before) : size;
            } else if (Long.compareUnsigned(-before, stretch.count()) < 0) {
                size = Math.min(
                        size,
                        sizer.sizeUpTo(stretch.count() / (4 * stretch.fill().share())));
            }
        }
        return size;
    }

    /** Whether the work that overflowed last starts here, which makes it a good place to save. */
    boolean atCrowdedWork(long done) {
        return !crowded.isEmpty() && crowded.get(crowded.size() - 1).from() == done;
    }

    /** Notes that a slice has been queued. */
    Optional<Overflow> queued(long slice) {
        count += slice;
        return count < planned ? Optional.empty() : endBatch();
    }

    /** Collects all that has been queued. */
    Optional<Overflow> flush() {
        Optional<Overflow> overflow = count > 0 ? endBatch() : Optional.empty();
        return overflow.isPresent() ? overflow : collect();
    }

    private Optional<Overflow> endBatch() {
        Queued ended = new Queued(from, count, began, harvest.seal(), clock.nanos());
        count = 0;
        Optional<Overflow> overflow = collect();
        harvest.swap();
        previous = overflow.isPresent() ? null : ended;
        return overflow;
    }

    private Optional<Overflow> collect() {
        Queued batch = previous;
        if (batch == null) {
            return Optional.empty();
        }
        previous = null;
        long done = Math.max(
                batch.ended(),
                batch.mark().map(mark -> device.get().await(mark)).orElse(batch.ended()));
        long nanos = done - Math.max(batch.began(), lastDone);
        lastDone = done;
        HitList.Fill fill = harvest.collect();
        if (fill.share() > 1) {
            Overflow overflow = new Overflow(batch.from(), batch.count(), fill);
            crowded.add(overflow);
            return Optional.of(overflow);
        }
        sizer.measured(batch.count(), nanos, fill.share());
        return Optional.empty();
    }
}
