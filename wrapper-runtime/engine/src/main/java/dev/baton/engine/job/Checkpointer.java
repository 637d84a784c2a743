package dev.baton.engine.job;

import dev.baton.engine.checkpoint.Checkpoint;
import dev.baton.engine.checkpoint.CheckpointWriter;
import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.Faults;
import dev.baton.engine.client.Mailbox;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Takes checkpoints of state that passes the app's check, and tells all who need to know once each is durable. */
final class Checkpointer {
    private final JobState state;
    private final Restorer restorer;
    private final CheckpointWriter writer;
    private final Rollback rollback;
    private final LazyDevice device;
    private final Accounts accounts;
    private final Faults faults;
    private final Mailbox mailbox;
    private final Clock clock;
    private final Log log;
    private volatile boolean unsavedWork;
    private long rollbacks;
    private int pauses;
    private long pausedNanos;

    Checkpointer(
            JobState state,
            Restorer restorer,
            CheckpointWriter writer,
            Rollback rollback,
            LazyDevice device,
            Accounts accounts,
            Faults faults,
            Mailbox mailbox,
            Clock clock,
            Log log) {
        this.state = state;
        this.restorer = restorer;
        this.writer = writer;
        this.rollback = rollback;
        this.device = device;
        this.accounts = accounts;
        this.faults = faults;
        this.mailbox = mailbox;
        this.clock = clock;
        this.log = log;
    }

    /** Notes that the state has moved on since it was saved. */
    void worked() {
        unsavedWork = true;
    }

    boolean hasUnsavedWork() {
        return unsavedWork;
    }

    /** Copies the state, or rolls it back if it fails its check. The write goes on in the background. */
    void take() {
        device.finish();
        long began = clock.nanos();
        if (!passesCheck()) {
            return;
        }
        double cpu = accounts.cpu();
        boolean newWork = unsavedWork;
        List<Path> mailRead = mailbox.readSoFar();
        Checkpoint.Label label = restorer.label();
        unsavedWork = false;
        writer.save(label, failure -> {
            if (failure.isPresent()) {
                unsavedWork = true;
                log.warning("the checkpoint could not be written, so the one before it stays: "
                        + Text.cause(failure.get()));
                return;
            }
            accounts.checkpointed(cpu);
            if (newWork) {
                rollback.progressSaved();
                faults.progressed();
            }
            dropWhatItReplaces(label, mailRead);
        });
        pauses++;
        pausedNanos += clock.nanos() - began;
    }

    private void dropWhatItReplaces(Checkpoint.Label label, List<Path> mailRead) {
        try {
            mailbox.forget(mailRead);
            restorer.saved(label);
        } catch (IOException e) {
            log.warning("what the checkpoint replaces stays until the next one: " + Text.cause(e));
        }
    }

    /** Waits for the write in progress, and returns why the last one failed, if it did. */
    Optional<IOException> await() {
        return writer.await();
    }

    /** Runs the app's check, and rolls the state back if it fails. */
    boolean passesCheck() {
        if (state.valid()) {
            return true;
        }
        writer.await();
        rollbacks++;
        rollback.toLastCheckpoint();
        unsavedWork = false;
        return false;
    }

    /** How often a failed check has put the state back. */
    long rollbacks() {
        return rollbacks;
    }

    /** Undoes work that found more hits than there is room for. */
    void makeRoom(HitList.Fill fill) {
        device.finish();
        writer.await();
        rollback.toMakeRoom(fill);
        unsavedWork = false;
    }

    /** Logs what saving has cost this start. */
    void report() {
        if (pauses > 0) {
            log.line("checkpoints taken: " + pauses + ", with a mean pause of "
                    + Text.fixed(pausedNanos / 1e6 / pauses, 2) + " ms");
        }
    }
}
