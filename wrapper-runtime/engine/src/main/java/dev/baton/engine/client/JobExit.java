package dev.baton.engine.client;

import dev.baton.Message;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.rules.FaultRule.Blame;
import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Ends a start of a job: hands over its last mail, tells the client the outcome, and sees that the process goes in time. */
public final class JobExit {
    /** A client takes a message every second, so this long without one means that it is stuck. */
    private static final long MAIL_PATIENCE_MILLIS = 60_000;

    private static final long MAIL_POLL_MILLIS = 20;

    /** A client aborts a job whose process is still there five minutes after its finish file appeared. */
    private static final long MAX_LINGER_NANOS = 240_000_000_000L;

    private final Slot slot;
    private final Log log;
    private final Control control;
    private final Accounts accounts;
    private final Mailbox mailbox;
    private final ClientConnection client;
    private final Faults faults;
    private final StopDeadline deadline;
    private final boolean standalone;
    private final Closeable lock;
    private final IntConsumer endProcess;
    private final AtomicReference<Throwable> threadFailure = new AtomicReference<>();
    private volatile @Nullable Ending ending;
    private volatile boolean stoppingAtEnding;
    private long lingered;

    JobExit(
            Slot slot,
            Log log,
            Control control,
            Accounts accounts,
            Mailbox mailbox,
            ClientConnection client,
            Faults faults,
            StopDeadline deadline,
            boolean standalone,
            Closeable lock,
            IntConsumer endProcess) {
        this.slot = slot;
        this.log = log;
        this.control = control;
        this.accounts = accounts;
        this.mailbox = mailbox;
        this.client = client;
        this.faults = faults;
        this.deadline = deadline;
        this.standalone = standalone;
        this.lock = lock;
        this.endProcess = endProcess;
    }

    /** Tells the client how this start ended, and returns the exit status. Only the first call counts. */
    public int conclude(Outcome outcome) {
        boolean last = outcome instanceof Outcome.Finished || outcome instanceof Outcome.Failed;
        Optional<Outcome> delayed = last && ending == null ? deliverMail() : Optional.empty();
        return announce(outcome instanceof Outcome.Finished ? delayed.orElse(outcome) : outcome)
                .status();
    }

    /** Concludes and ends the process, whatever its other threads are doing. */
    public void now(Outcome outcome) {
        endProcess.accept(conclude(outcome));
    }

    /** Stops the job as for a quit, and postpones it, because a thread that it needs has failed. */
    public void threadFailed(Throwable problem) {
        threadFailure.compareAndSet(null, problem);
        control.requestStop(Control.Stop.THREAD_FAILED);
    }

    /** The client empties the slot of a job that has ended, so the mail must go first. Returns the outcome if it cannot. */
    private Optional<Outcome> deliverMail() {
        try {
            long silence = 0;
            for (client.exchange(0); mailbox.hasMail(); client.exchange(0)) {
                long sent = mailbox.sent();
                if (control.await(control::stopping, MAIL_POLL_MILLIS)) {
                    return Optional.of(control.stopped());
                }
                silence = mailbox.sent() == sent ? silence + MAIL_POLL_MILLIS : 0;
                if (silence > MAIL_PATIENCE_MILLIS) {
                    return Optional.of(faults.judge(Blame.COMPUTER, "The client is not taking the task's messages"));
                }
            }
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(faults.judge(Blame.COMPUTER, "The task's messages cannot be sent: " + Text.cause(e)));
        }
    }

    private synchronized Ending announce(Outcome given) {
        Ending earlier = ending;
        if (earlier != null) {
            return earlier;
        }
        if (given instanceof Outcome.Finished) {
            accounts.fraction(1);
        }
        client.sendLastStatus();
        stoppingAtEnding = control.stopping();
        // A client that has asked for a quit will start the job again, and must not find a finish file then.
        Outcome outcome =
                given instanceof Outcome.Finished && !standalone && stoppingAtEnding ? control.stopped() : given;
        Throwable failure = threadFailure.get();
        if (failure != null
                && outcome instanceof Outcome.Stopped stopped
                && stopped.cause() == Control.Stop.THREAD_FAILED) {
            Blame blame = Causes.ofTheComputer(failure).isPresent() ? Blame.COMPUTER : Blame.EITHER;
            outcome = faults.judge(blame, "One of Baton's threads failed: " + failure);
        }
        Ending decided = Ending.of(outcome, standalone);
        decided.announce(slot, log);
        // A lambda this close to the exit never gets into the class archive, and making one takes a millisecond.
        Optional<String> cpuShare = accounts.cpuShare();
        if (cpuShare.isPresent()) {
            log.line(cpuShare.get());
        }
        try {
            lock.close();
        } catch (IOException e) {
            log.line("the slot's lock stays until exit: " + Text.cause(e));
        }
        ending = decided;
        return decided;
    }

    /** For a process that the app will end itself, with any status: keeps the client from misreading that status. */
    public void leaveToApp() throws IOException {
        Ending decided = Objects.requireNonNull(ending);
        if (decided.file().isEmpty() && !standalone) {
            // On Unix this file excuses the status of a main that JobStopped has ended.
            Ending.write(
                    new Ending.ClientFile(Slot.TEMPORARY_EXIT, 1, Optional.of(Message.of(decided.logLine()))),
                    slot,
                    log);
        } else if (decided.status() != 0) {
            Durable.delete(slot.file(Slot.FINISH_FILE));
        }
    }

    /** Ends a process that ignores a stop, or outlives its job for too long. Returns false if it did. */
    boolean enforceDeadlines(long nanos) {
        Ending decided = ending;
        if (decided == null) {
            if (!deadline.passed(nanos)) {
                return true;
            }
            log.line("the work did not stop in time, and is cut off at its last checkpoint");
            now(control.stopped());
            return false;
        }
        lingered += standalone ? 0 : nanos;
        boolean stopIsDue = stoppingAtEnding ? deadline.passed(nanos) : control.stopping();
        if (!stopIsDue && lingered < MAX_LINGER_NANOS) {
            return true;
        }
        log.line("the app is still running after its job has ended, and is ended now");
        endProcess.accept(decided.status());
        return false;
    }
}
