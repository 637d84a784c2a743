package dev.baton.wrapper.run;

import dev.baton.BatonException;
import dev.baton.JobStopped;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Session;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import dev.baton.engine.job.EngineJob;
import dev.baton.shims.os.Command;
import dev.baton.wrapper.jobxml.JobReader;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.jobxml.TaskSpec;
import dev.baton.wrapper.kernel.KernelTask;
import dev.baton.wrapper.process.Commands;
import dev.baton.wrapper.process.GpuWatch;
import dev.baton.wrapper.process.JobRecord;
import dev.baton.wrapper.process.Macros;
import dev.baton.wrapper.process.ProcessRun;
import dev.baton.wrapper.process.Supervisor;
import dev.baton.wrapper.process.Zips;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** Takes a job from wherever its record says it is, through its tasks, to an outcome. */
public final class JobRun implements ProcessRun.Listener {
    private static final double RECORD_EVERY_SECONDS = 30;
    private static final String FILE_TROUBLE = "The task's files cannot be written or read";

    private final Session session;
    private final Slot slot;
    private final JobSpec job;
    private final Supervisor supervisor;
    private final Commands commands;
    private final double[] milestones;
    private final List<String> digests = new ArrayList<>(List.of("none"));
    private final JobRecord record;
    private final @Nullable GpuWatch gpu;
    private final Set<String> explained = new HashSet<>();
    private double lastRecorded = -RECORD_EVERY_SECONDS;

    private JobRun(Session session, JobSpec job, Supervisor supervisor, Commands commands) throws IOException {
        this.session = session;
        this.job = job;
        this.supervisor = supervisor;
        this.commands = commands;
        slot = session.slot();
        milestones = job.milestones();
        for (TaskSpec task : job.tasks()) {
            digests.add(Text.digest(List.of(digests.get(digests.size() - 1), task.digest())));
        }
        record = record();
        boolean watched = session.info().assignment().gpuNumber().isPresent()
                && !job.processes().isEmpty();
        gpu = watched ? new GpuWatch(session, supervisor, job, record) : null;
    }

    /** Runs the slot's {@code job.xml}. No process is left when this returns. */
    public static Outcome run(Session session) {
        int failure = Outcome.BAD_START;
        try {
            WrapperOptions options =
                    WrapperOptions.parse(session.info().arguments().all());
            JobSpec job = JobReader.read(session.slot().resolve("job.xml"));
            for (JobSpec.Warning warning : job.warnings()) {
                session.log().warning("job.xml, line " + warning.line() + ": warning: " + warning.text());
            }
            Commands commands = new Commands(
                    session.slot(),
                    session.info().initData(),
                    session.info().assignment(),
                    options.threads(),
                    options.forTasks(job));
            SideChannels.start(session, options, job.graphics());
            try (Supervisor supervisor = new Supervisor(session, options.useTstp())) {
                JobRun run = new JobRun(session, job, supervisor, commands);
                run.prepare();
                failure = Outcome.CHILD_FAILED;
                return run.runAll();
            }
        } catch (JobStopped e) {
            return session.control().stopped();
        } catch (IOException e) {
            return session.faults().ofFile(FILE_TROUBLE, e, failure);
        } catch (UncheckedIOException e) {
            return session.faults().ofFile(FILE_TROUBLE, Objects.requireNonNull(e.getCause()), failure);
        } catch (RuntimeException | OutOfMemoryError e) {
            return session.faults().of(e, failure);
        }
    }

    private JobRecord record() throws IOException {
        JobRecord found = JobRecord.read(slot);
        String workunit = session.info().initData().workunit();
        boolean stock = found.tasksDigest.isEmpty();
        if (!stock && !found.workunit.equals(workunit)) {
            session.log().line("restart: the record is of another workunit; starting over");
            Files.deleteIfExists(slot.state("baseline-0"));
            found = found.blank();
        } else if (stock && found.tasksDone > job.tasks().size()) {
            throw new BatonException("wrapper_checkpoint.txt says that " + found.tasksDone
                    + " tasks are done, but job.xml has " + job.tasks().size());
        } else if (!stock
                && (found.tasksDone > job.tasks().size() || !found.tasksDigest.equals(digests.get(found.tasksDone)))) {
            session.log()
                    .line("restart: the finished tasks have other definitions now; starting over, " + found.tasksDone
                            + " tasks lost");
            found.moveTo(0, "");
        }
        found.workunit = workunit;
        found.tasksDigest = digests.get(found.tasksDone);
        session.accounts().carryOver(found.cpu, found.elapsed);
        return found;
    }

    /** Unzips the inputs, once. */
    private void prepare() throws IOException {
        boolean zips = !job.unzip().isEmpty() || job.zip().isPresent();
        if (!record.prepared) {
            boolean hasProgress = clearStaleProgress(0);
            if (zips) {
                record.zips.addAll(new Zips(session, job).unpack());
                session.outputSync().sync();
            }
            if (zips || hasProgress) {
                record.save(session.accounts());
            }
        }
        if (zips) {
            new Zips(session, job).discardInputs();
        }
        if (gpu != null) {
            Durable.directory(slot.file(Slot.STATE));
            gpu.recover();
            gpu.beforeJob();
        }
    }

    /** Done before a task is recorded as next, so that a progress file found at a restart is that task's own. */
    private boolean clearStaleProgress(int index) throws IOException {
        return index < job.tasks().size()
                && ProcessRun.clearProgress(slot, job.tasks().get(index));
    }

    private Outcome runAll() throws IOException {
        try {
            if (record.tasksDone < job.tasks().size()) {
                startDaemons();
            }
            while (record.tasksDone < job.tasks().size()) {
                recoverProgress();
                if (!session.control().awaitResume()) {
                    return session.control().stopped();
                }
                Optional<Outcome> outcome = runNext();
                if (outcome.isPresent() && !(outcome.get() instanceof Outcome.Finished)) {
                    return outcome.get();
                }
            }
        } finally {
            if (gpu != null) {
                gpu.end();
            }
        }
        if (supervisor.stopAll()) {
            session.outputSync().sync();
        }
        if (job.zip().isPresent()) {
            new Zips(session, job).pack();
        }
        return new Outcome.Finished();
    }

    /** Takes the progress that a kill kept out of the record, and records it before its file is deleted. */
    private void recoverProgress() throws IOException {
        double known = record.fraction;
        progress(ProcessRun.leftProgress(slot, job.tasks().get(record.tasksDone)));
        if (record.fraction > known) {
            record.save(session.accounts());
        }
    }

    /** Runs the next task. Empty means that it was put back to its start, and is next again. */
    private Optional<Outcome> runNext() throws IOException {
        int index = record.tasksDone;
        TaskSpec task = job.tasks().get(index);
        Optional<Outcome> outcome = task instanceof ProcessSpec process
                ? runProcess(process)
                : Optional.of(runKernel((KernelSpec) task, index));
        if (outcome.isPresent() && outcome.get() instanceof Outcome.Finished) {
            session.outputSync().sync();
            clearStaleProgress(index + 1);
            record.moveTo(index + 1, digests.get(index + 1));
            record.save(session.accounts());
            session.accounts().checkpointed(record.cpu);
            session.faults().progressed();
            Durable.deleteTree(kernelState(index));
        }
        return outcome;
    }

    private Outcome runKernel(KernelSpec task, int index) {
        DoubleConsumer report = fraction -> session.accounts().fraction(overall(index, fraction));
        return new EngineJob(session, kernelState(index), List.of(), report, closed -> {})
                .run(new KernelTask(task), Outcome.CHILD_FAILED);
    }

    private Path kernelState(int index) {
        return slot.state("task-" + (index + 1));
    }

    private Optional<Outcome> runProcess(ProcessSpec task) throws IOException {
        ProcessRun.clearProgress(slot, task);
        Command command = command(task);
        Optional<Outcome> outcome = Optional.empty();
        if (gpu == null || !gpu.beforeTask(task)) {
            outcome = Optional.of(new ProcessRun(session, supervisor, task, this).run(command));
        }
        if (gpu != null && outcome.isPresent() && outcome.get() instanceof Outcome.Failed) {
            outcome = gpu.failed(outcome.get());
        }
        if (gpu != null && outcome.isEmpty()) {
            supervisor.stopAll();
            gpu.startOver(task, command.directory(), digests.get(0));
            startDaemons();
        } else if (outcome.isPresent() && outcome.get() instanceof Outcome.Stopped) {
            record.save(session.accounts());
        }
        return outcome;
    }

    private void startDaemons() throws IOException {
        for (ProcessSpec daemon : job.daemons()) {
            ProcessRun.start(session, supervisor, daemon, command(daemon));
        }
    }

    private Command command(ProcessSpec task) throws IOException {
        Macros macros = commands.macros(gpu == null ? Optional.empty() : gpu.deviceFor(task));
        for (String macro : macros.undefinedIn(task)) {
            if (explained.add(macro)) {
                session.log()
                        .line(macro + " stays as it is: "
                                + (gpu == null ? "no GPU was assigned" : "the GPU was not found through OpenCL"));
            }
        }
        return commands.of(task, macros);
    }

    private double overall(int index, double fraction) {
        return milestones[index] + fraction * (milestones[index + 1] - milestones[index]);
    }

    @Override
    public void progress(double fraction) {
        record.fraction = Math.max(record.fraction, fraction);
        session.accounts().fraction(overall(record.tasksDone, record.fraction));
    }

    @Override
    public void checkpointed(ProcessSpec task) throws IOException {
        session.accounts().checkpointed(session.accounts().cpu());
        if (gpu != null) {
            gpu.checkpointed(task);
        }
        // The client keeps the CPU time too, so a task that saves every second need not cost a sync each time.
        if (session.accounts().running() - lastRecorded >= RECORD_EVERY_SECONDS) {
            lastRecorded = session.accounts().running();
            record.save(session.accounts());
            session.faults().progressed();
        }
    }

    @Override
    public boolean look() throws IOException {
        return gpu != null && gpu.look();
    }
}
