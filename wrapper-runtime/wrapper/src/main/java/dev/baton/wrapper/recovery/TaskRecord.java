package dev.baton.wrapper.recovery;

import dev.baton.device.RestartRule.Seat;
import dev.baton.rules.Waits;
import dev.baton.rules.Work;
import dev.baton.rules.Work.Binding;
import dev.baton.wrapper.jobxml.ProcessSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What is known of the process task that is next.
 *
 * @param started whether it has been started, so that a run of it now resumes
 * @param definition a short name for its definition, as it was then; empty if that is not known
 * @param saved the work in its files
 * @param beforeAttempt its files from before a resume that has not shown progress yet
 * @param earlier its files at a checkpoint, to go back to
 * @param setAside another GPU's work, from before it started over
 */
public record TaskRecord(
        boolean started,
        String definition,
        Saved saved,
        Tries tries,
        Optional<Kept> beforeAttempt,
        Optional<Kept> earlier,
        Optional<Kept> setAside) {
    static final TaskRecord NOT_STARTED =
            new TaskRecord(false, "", Saved.NONE, Tries.NONE, Optional.empty(), Optional.empty(), Optional.empty());

    /**
     * The work in a task's files.
     *
     * @param gpu the GPU that it last made progress on, or that started it
     * @param binding what its refusals have shown
     * @param fraction its progress, as it last reported it
     * @param began the job's elapsed seconds, less those that this work took
     * @param stamp that of its checkpoint file when {@code gpu} was last right, or {@link #RESTORED}
     */
    public record Saved(Optional<Seat> gpu, Binding binding, double fraction, double began, String stamp) {
        /** The stamp of files that Baton itself has put back. */
        static final String RESTORED = "restored";

        static final Saved NONE = new Saved(Optional.empty(), Binding.PORTABLE, 0, 0, "");

        /** The state of a task whose files have just been put back to this work. */
        static Saved restored(Work work, double elapsed) {
            double began = elapsed - work.running().toMillis() / 1000.0;
            return new Saved(work.gpu(), work.binding(), work.progress(), began, RESTORED);
        }

        Saved on(Optional<Seat> seat, String newStamp) {
            return new Saved(seat, binding, fraction, began, newStamp);
        }

        Saved at(double newFraction) {
            return new Saved(gpu, binding, newFraction, began, stamp);
        }

        /**
         * This work, for the recovery rule.
         *
         * @param hasCheckpoint false if the task declares a checkpoint file and there is none, so that nothing is at stake
         */
        public Work work(ProcessSpec task, double elapsed, boolean hasCheckpoint) {
            boolean declared = task.has(ProcessSpec.Flag.DEVICE_BOUND);
            Binding known = declared && binding == Binding.PORTABLE ? Binding.MODEL : binding;
            Duration running = Duration.ofMillis((long) (1000 * Math.max(0, elapsed - began)));
            return hasCheckpoint ? new Work(gpu, known, fraction, running) : new Work(gpu, known, 0, Duration.ZERO);
        }
    }

    /**
     * What has gone wrong since the task last made progress.
     *
     * @param failed whether it has failed by itself. Running it again, as a user may, is then no resume after a stop
     * @param lostSeconds the most work that it has lost to a bad checkpoint. Only work beyond that counts as progress
     *     for the fault rule, or a task that is killed at the same point each time would never end
     */
    public record Tries(Waits waits, boolean failed, double lostSeconds) {
        static final Tries NONE = new Tries(Waits.NONE, false, 0);
    }

    /**
     * A snapshot of a task's work.
     *
     * @param number which snapshot
     * @param task the index of the task
     */
    public record Kept(long number, int task, Work work) {}

    /** The task as it is started for the first time, or again after it has started over. */
    TaskRecord begun(ProcessSpec task, Optional<Seat> gpu, double elapsed) {
        Saved fresh = new Saved(gpu, Binding.PORTABLE, 0, elapsed, Saved.RESTORED);
        return new TaskRecord(true, task.digest(), fresh, tries, Optional.empty(), Optional.empty(), setAside);
    }

    /** The task, taken over from a wrapper that kept no note of its start. */
    TaskRecord presumedStarted() {
        return new TaskRecord(true, definition, saved, tries, beforeAttempt, earlier, setAside);
    }

    /** After a run has shown progress. The files that it resumed from are then known to be good. */
    TaskRecord progressed() {
        Optional<Kept> good = beforeAttempt.isPresent() ? beforeAttempt : earlier;
        Tries cleared = new Tries(Waits.NONE, false, tries.lostSeconds());
        return new TaskRecord(started, definition, saved, cleared, Optional.empty(), good, setAside);
    }

    TaskRecord with(Saved next) {
        return new TaskRecord(started, definition, next, tries, beforeAttempt, earlier, setAside);
    }

    TaskRecord with(Tries next) {
        return new TaskRecord(started, definition, saved, next, beforeAttempt, earlier, setAside);
    }

    TaskRecord withBeforeAttempt(Optional<Kept> next) {
        return new TaskRecord(started, definition, saved, tries, next, earlier, setAside);
    }

    TaskRecord withEarlier(Optional<Kept> next) {
        return new TaskRecord(started, definition, saved, tries, beforeAttempt, next, setAside);
    }

    TaskRecord withSetAside(Optional<Kept> next) {
        return new TaskRecord(started, definition, saved, tries, beforeAttempt, earlier, next);
    }

    /** Whether any snapshot of its work is kept. */
    public boolean hasCopies() {
        return !kept().isEmpty();
    }

    /** Its snapshots, the least needed first. */
    List<Kept> kept() {
        List<Kept> all = new ArrayList<>();
        for (Optional<Kept> kept : List.of(earlier, setAside, beforeAttempt)) {
            if (kept.isPresent()) {
                all.add(kept.get());
            }
        }
        return all;
    }
}
