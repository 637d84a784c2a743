package dev.baton.engine.job;

import dev.baton.BatonException;
import dev.baton.Message;
import dev.baton.engine.device.JobDevice;
import dev.baton.engine.device.Pacer;
import java.util.List;
import java.util.Optional;

/**
 * Collects the hits of all a job's lists. The steps for each batch of work are {@link #seal}, {@link #collect} for the batch
 * before once the device has finished that, and {@link #swap}.
 */
final class Harvest {
    private final List<HitList<?>> lists;
    private final LazyDevice device;
    private final JobOutcome outcome;

    /** For an app with a loop of its own: the work before its last poll. */
    private Optional<Pacer.Batch> polled = Optional.empty();

    Harvest(Declarations declared, LazyDevice device, JobOutcome outcome) {
        lists = declared.hits;
        this.device = device;
        this.outcome = outcome;
    }

    boolean any() {
        return !lists.isEmpty();
    }

    /** Ends a batch of work, and marks it in the device's queue if there is one. */
    Optional<Pacer.Batch> seal() {
        lists.forEach(HitList::seal);
        return device.inUse().map(JobDevice::mark);
    }

    /** Returns how full the fullest list was. */
    HitList.Fill collect() {
        HitList.Fill fullest = new HitList.Fill("", 0, 1);
        for (HitList<?> list : lists) {
            HitList.Fill fill = list.collect();
            fullest = fill.share() > fullest.share() ? fill : fullest;
        }
        return fullest;
    }

    void swap() {
        lists.forEach(HitList::swap);
    }

    /** Ends a batch outside {@link Job#loop}, where work cannot be done again. */
    void poll() {
        Optional<Pacer.Batch> mark = seal();
        collectPolled();
        swap();
        polled = mark;
    }

    /** Collects all the hits so far, outside {@link Job#loop}. */
    void flush() {
        if (any()) {
            poll();
            collectPolled();
        }
    }

    private void collectPolled() {
        if (polled.isPresent()) {
            device.get().await(polled.get());
            polled = Optional.empty();
            HitList.Fill fill = collect();
            if (fill.share() > 1) {
                throw tooMany(fill, "between two polls");
            }
        }
    }

    BatonException tooMany(HitList.Fill fill, String where) {
        return outcome.fail(Message.of(fill + " " + where + ": raise its capacity"));
    }
}
