package dev.baton.wrapper.process;

import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.Slot;
import dev.baton.engine.client.Timers;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Child;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.Platform;
import dev.baton.shims.os.ProcessFamily;
import dev.baton.shims.os.ProcessSet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps all of a job's processes in step with the client: suspended, resumed, counted and in the end stopped. */
public final class Supervisor implements AutoCloseable {
    // The seconds into a stop at which the task, and then all else, are killed. The wrapper itself is cut off at 30.
    private static final double TASK_LIMIT = 26;
    private static final double JOB_LIMIT = 28;

    private static final double KILL_SECONDS = 3;
    private static final long SECOND = 1_000_000_000;

    /** How long a process that catches a suspension has before its children are paused. */
    private static final long HANDLER_NANOS = SECOND / 4;

    private static final long NEVER = Long.MAX_VALUE;
    private static final String STRAYS = "strays";

    private final Path straysFile;
    private final Log log;
    private final Control control;
    private final Accounts accounts;
    private final Clock clock;
    private final boolean catchableSuspend;
    private final ProcessFamily family;
    private final Runnable stopTicking;
    private final Set<String> warned = new HashSet<>();
    private List<String> strays = List.of();
    private @Nullable Child task;
    private boolean paused;
    private long nextPause = NEVER;
    private boolean draining;
    private long lastCount;
    private long countAfter = NEVER;

    /** Also ends the processes that survived an earlier start. */
    public Supervisor(
            Slot slot,
            Log log,
            Control control,
            Accounts accounts,
            Timers timers,
            Clock clock,
            Platform platform,
            boolean catchableSuspend)
            throws IOException {
        this.log = log;
        this.control = control;
        this.accounts = accounts;
        this.clock = clock;
        this.catchableSuspend = catchableSuspend;
        straysFile = slot.state(STRAYS);
        family = platform.newFamily(control::wake);
        Optional<Header> earlier = Header.read(straysFile, STRAYS);
        int ended = earlier.isEmpty()
                ? 0
                : family.endStrays(List.copyOf(earlier.get().under("").keySet()));
        if (ended > 0) {
            log.line("ended " + ended + " processes that survived an earlier start");
        }
        stopTicking = timers.onTick(this::tick);
    }

    /** Starts a process that runs beside the tasks. */
    public synchronized Child start(Command command) throws IOException {
        if (strays.isEmpty()) {
            // The family is on file before it has a member, in case this process is killed at once.
            count();
        }
        Child child = family.start(command);
        // A new process is looked at soon and then less often, as that is when most detach their helpers.
        lastCount = clock.nanos();
        countAfter = SECOND / 32;
        nextPause = lastCount;
        followClient();
        return child;
    }

    /** Starts the process that is the first to be asked to end. */
    synchronized Child startTask(Command command) throws IOException {
        task = start(command);
        return task;
    }

    private synchronized void tick() {
        followClient();
        if (clock.nanos() - lastCount >= countAfter) {
            countAfter = Math.min(SECOND - SECOND / 20, 2 * countAfter);
            count();
        }
    }

    /** Pauses or resumes the processes. What fails is tried again at the next tick. */
    private void followClient() {
        boolean pause = control.suspended() && !draining && !control.stopping();
        try {
            if (pause && (!paused || clock.nanos() >= nextPause)) {
                paused = true;
                nextPause = clock.nanos();
                nextPause = family.suspend(catchableSuspend) ? clock.nanos() + HANDLER_NANOS : NEVER;
            } else if (paused && !pause) {
                family.resume();
                paused = false;
            }
        } catch (IOException e) {
            warnOnce("the job's processes cannot be " + (pause ? "suspended" : "resumed"), e);
        }
    }

    /** Brings the CPU time and the list of strays up to date. What fails is tried again within a second. */
    public synchronized void count() {
        lastCount = clock.nanos();
        try {
            accounts.childCpu(family.cpuSeconds());
            if (!family.strays().equals(strays)) {
                Header names = new Header();
                family.strays().forEach(name -> names.put(name, ""));
                Durable.directory(Durable.directoryOf(straysFile));
                Durable.publish(straysFile, names.encode(STRAYS));
                strays = family.strays();
            }
        } catch (IOException e) {
            warnOnce("the job's processes cannot be counted", e);
        }
    }

    /** Logs a fault in something that is tried again and again, and that the task can run without. */
    synchronized void warnOnce(String what, IOException problem) {
        if (warned.add(what)) {
            log.warning(what + " for now: " + Text.cause(problem));
        }
    }

    /** Ends a process and its descendants at once. */
    public synchronized void kill(Child child) throws IOException {
        child.tree().kill();
    }

    /** Ends every process of the job, the latest task's first, and returns whether there were any. */
    public boolean stopAll() throws IOException {
        if (!mayRemain(family)) {
            count();
            return false;
        }
        long began = clock.nanos();
        if (task != null) {
            stop(task.tree(), new StopOrder(task.pid(), 0, TASK_LIMIT), began);
        }
        stop(family, new StopOrder(-1, secondsSince(began), JOB_LIMIT), began);
        return true;
    }

    /** Ends a task's own processes. */
    void stop(Child child) throws IOException {
        stop(child.tree(), new StopOrder(child.pid(), 0, TASK_LIMIT), clock.nanos());
    }

    /** Asks processes to end, gives them time to save, and then kills them. It returns as soon as they are gone. */
    private void stop(ProcessSet processes, StopOrder order, long began) throws IOException {
        try {
            for (long seen = control.changes();
                    askNext(processes, order, secondsSince(began));
                    seen = control.changes()) {
                double waited = secondsSince(began);
                if (order.overdue(waited)) {
                    log.line("killing what has not ended after " + (long) waited + " s");
                    killAndAwait(processes);
                    return;
                }
                control.awaitChange(seen, (long) Math.min(50, 1 + 125 * waited));
            }
        } finally {
            synchronized (this) {
                draining = false;
                count();
            }
        }
    }

    /** Asks those whose turn it is, and lets them all run. Returns whether any may be left. */
    private synchronized boolean askNext(ProcessSet processes, StopOrder order, double now) {
        draining = true;
        try {
            List<ProcessSet.Member> members = processes.members();
            List<ProcessSet.Member> due = order.due(members, now);
            for (ProcessSet.Member member : due) {
                processes.terminate(member);
            }
            if (paused || !due.isEmpty()) {
                family.resume();
                paused = false;
            }
            return !members.isEmpty();
        } catch (IOException e) {
            warnOnce("the job's processes cannot be asked to end", e);
            return true;
        }
    }

    private void killAndAwait(ProcessSet processes) throws IOException {
        synchronized (this) {
            processes.kill();
        }
        for (long killed = clock.nanos(); mayRemain(processes) && secondsSince(killed) < KILL_SECONDS; ) {
            control.awaitChange(control.changes(), 5);
        }
    }

    /** False only if they are known to have gone. */
    synchronized boolean mayRemain(ProcessSet processes) {
        try {
            return !processes.members().isEmpty();
        } catch (IOException e) {
            warnOnce("the job's processes cannot be listed", e);
            return true;
        }
    }

    private double secondsSince(long nanos) {
        return (clock.nanos() - nanos) / 1e9;
    }

    @Override
    public void close() throws IOException {
        try {
            stopAll();
        } finally {
            stopTicking.run();
            synchronized (this) {
                family.close();
            }
        }
    }
}
