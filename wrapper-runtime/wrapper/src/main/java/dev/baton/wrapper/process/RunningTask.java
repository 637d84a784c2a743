package dev.baton.wrapper.process;

import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.Control;
import dev.baton.engine.io.Log;
import dev.baton.rules.FaultRule.Blame;
import dev.baton.shims.os.Child;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.jobxml.ProcessSpec.Flag;
import dev.baton.wrapper.process.ProcessRun.Listener;
import dev.baton.wrapper.process.ProcessRun.Result;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalDouble;

/** Watches a task that has been started, until it ends or the job is told to stop. */
final class RunningTask {
    private static final long LOOK_MILLIS = 250;

    /** At shutdown the task and the wrapper get their signals one after the other. This is how long the gap may be. */
    private static final long SIGNAL_GAP_MILLIS = 250;

    private static final long FAILED_SIGNAL_GAP_MILLIS = 2000;

    private final Log log;
    private final Control control;
    private final Accounts accounts;
    private final Supervisor supervisor;
    private final ProcessSpec task;
    private final TaskFiles files;
    private final Listener listener;

    RunningTask(
            Log log,
            Control control,
            Accounts accounts,
            Supervisor supervisor,
            ProcessSpec task,
            TaskFiles files,
            Listener listener) {
        this.log = log;
        this.control = control;
        this.accounts = accounts;
        this.supervisor = supervisor;
        this.task = task;
        this.files = files;
        this.listener = listener;
    }

    Result await(Child child) throws IOException {
        double deadline = accounts.running() + task.timeLimit();
        while (true) {
            long seen = control.changes();
            Optional<Child.Exit> exit = child.exit();
            boolean lingering = exit.isPresent()
                    && exit.get().success()
                    && task.has(Flag.WAIT_FOR_CHILDREN)
                    && supervisor.mayRemain(child.tree());
            if (exit.isPresent() && !lingering) {
                return judge(exit.get());
            } else if (control.stopping()) {
                return stop();
            } else if (task.timeLimit() > 0 && accounts.running() >= deadline) {
                log.line(task.application() + " has reached its time limit");
                supervisor.stop(child);
                return new ProcessRun.Succeeded();
            }
            boolean soon = look() || lingering || files.any() || task.timeLimit() > 0;
            control.awaitChange(seen, soon ? LOOK_MILLIS : Long.MAX_VALUE);
        }
    }

    private Result judge(Child.Exit exit) throws IOException {
        supervisor.count();
        String ended = task.application() + " ended with " + exit.description();
        log.line(ended);
        long gap = exit.maybeAsked() && !exit.success() ? FAILED_SIGNAL_GAP_MILLIS : SIGNAL_GAP_MILLIS;
        if ((exit.maybeAsked() || !exit.success()) && control.await(control::stopping, gap)) {
            return stop();
        } else if (!exit.success()) {
            look();
        }
        return switch (exit.ending()) {
            case SUCCESS -> new ProcessRun.Succeeded();
            case FAILURE -> new ProcessRun.Failed(ended);
            case KILLED ->
                new ProcessRun.Killed(
                        task.application() + " was killed from outside, perhaps for want of memory ("
                                + exit.description() + ")",
                        Blame.COMPUTER);
            case REPORTED_KILL ->
                new ProcessRun.Killed(ended + ", as a script does whose program was killed", Blame.EITHER);
        };
    }

    private Result stop() throws IOException {
        supervisor.stopAll();
        look();
        return new ProcessRun.Stopped();
    }

    /** A file that cannot be read says nothing new, and is read again at the next look. */
    private boolean look() throws IOException {
        OptionalDouble fraction = OptionalDouble.empty();
        boolean saved = false;
        try {
            fraction = files.progress();
        } catch (IOException e) {
            supervisor.warnOnce("the task's progress cannot be read", e);
        }
        try {
            saved = files.hasNewCheckpoint();
        } catch (IOException e) {
            supervisor.warnOnce("the task's checkpoints cannot be seen", e);
        }
        if (fraction.isPresent()) {
            listener.progress(fraction.getAsDouble());
        }
        if (saved) {
            supervisor.count();
            listener.checkpointed(task);
        }
        return listener.look();
    }
}
