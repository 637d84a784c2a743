package dev.baton.engine.job;

import dev.baton.engine.checkpoint.CheckpointStore;
import dev.baton.engine.checkpoint.SavedWork;
import dev.baton.engine.client.JobInfo;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;

/** Sets a job's saved work aside and takes it up again. Moving the checkpoint is the step that counts, so either can be cut short anywhere. */
final class WorkMover {
    /** The checkpoint that is set aside, and the three that a running job has at most. */
    private static final int CHECKPOINTS = 4;

    private final SavedWork saved;
    private final CheckpointStore store;
    private final Outputs outputs;
    private final Slot slot;
    private final JobInfo info;
    private final Log log;

    WorkMover(SavedWork saved, CheckpointStore store, Outputs outputs, Slot slot, JobInfo info, Log log) {
        this.saved = saved;
        this.store = store;
        this.outputs = outputs;
        this.slot = slot;
        this.info = info;
        this.log = log;
    }

    /** Sets a checkpoint aside with the results so far, and returns where; empty if there is no room. The job can do without it. */
    Optional<Path> setAside(Path checkpoint) {
        try {
            if (fitsDiskBound(checkpoint)) {
                Path aside = saved.newAsideDirectory();
                copyInto(aside, checkpoint);
                return Optional.of(aside);
            }
            log.warning("the work cannot be set aside within the job's disk bound");
        } catch (IOException e) {
            log.warning("the work cannot be set aside: " + Text.cause(e));
        }
        return Optional.empty();
    }

    private void copyInto(Path aside, Path checkpoint) throws IOException {
        try {
            outputs.copyTo(aside);
            move(checkpoint, aside);
        } catch (IOException e) {
            saved.drop(aside);
            throw e;
        }
    }

    /** Replaces the job's checkpoints and results with those that were set aside. */
    void takeUp(SavedWork.Aside aside) throws IOException {
        store.clear();
        outputs.replaceFrom(aside.directory());
        move(aside.checkpoint(), Durable.directoryOf(aside.directory()));
        saved.drop(aside.directory());
    }

    private static void move(Path checkpoint, Path directory) throws IOException {
        Path moved = directory.resolve(String.valueOf(checkpoint.getFileName()));
        Durable.rename(checkpoint, moved);
        Durable.syncDirectoryOf(moved);
        Durable.syncDirectoryOf(checkpoint);
    }

    private boolean fitsDiskBound(Path checkpoint) throws IOException {
        OptionalLong bound = info.initData().diskBound();
        if (bound.isEmpty()) {
            return true;
        }
        // The results count twice: their copy, and themselves, which are mostly outside the slot.
        long needed = Disk.sizeBelow(slot.directory()) + CHECKPOINTS * Files.size(checkpoint) + 2 * outputs.size();
        for (Path file : store.files()) {
            needed -= Files.size(file);
        }
        return needed <= bound.getAsLong() - bound.getAsLong() / 10;
    }
}
