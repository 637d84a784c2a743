package dev.baton.wrapper.run;

import dev.baton.JobStopped;
import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.JobInfo;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Session;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.engine.job.EngineJob;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.jobxml.TaskSpec;
import dev.baton.wrapper.kernel.KernelTask;
import dev.baton.wrapper.process.Commands;
import dev.baton.wrapper.process.Macros;
import dev.baton.wrapper.process.ProcessRunner;
import dev.baton.wrapper.process.Supervisor;
import dev.baton.wrapper.recovery.AssignedGpu;
import dev.baton.wrapper.recovery.EarlierRun;
import dev.baton.wrapper.recovery.JobFiles;
import dev.baton.wrapper.recovery.JobRecord;
import dev.baton.wrapper.recovery.RecordStore;
import dev.baton.wrapper.recovery.RecoveryContext;
import dev.baton.wrapper.recovery.TaskRecovery;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleConsumer;

/** Takes a job from wherever its record says it is, through its tasks, to an outcome. */
public final class JobRun implements TaskRecovery.Job {
    private static final String FILE_TROUBLE = "The task's files cannot be written or read";

    private final Session session;
    private final JobSpec job;
    private final Supervisor supervisor;
    private final Commands commands;
    private final double[] milestones;
    private final List<String> digests = new ArrayList<>(List.of("none"));
    private final RecordStore records;
    private final JobFiles files;
    private final EarlierRun earlierRun;
    private final Zips zips;
    private final ProcessRunner runner;
    private final AssignedGpu gpu;
    private final TaskRecovery recovery;
    private final Set<String> explained = new HashSet<>();
    private boolean daemonsRunning;

    private JobRun(Session session, JobSpec job, Supervisor supervisor, Commands commands) throws IOException {
        this.session = session;
        this.job = job;
        this.supervisor = supervisor;
        this.commands = commands;
        milestones = job.milestones();
        for (TaskSpec task : job.tasks()) {
            digests.add(Text.digest(List.of(digests.get(digests.size() - 1), task.digest())));
        }
        Slot slot = session.slot();
        JobInfo info = session.info();
        Log log = session.log();
        Control control = session.control();
        Accounts accounts = session.accounts();
        Platform platform = session.platform();
        records = new RecordStore(slot, platform, accounts::cpu, accounts::elapsed);
        files = new JobFiles(slot, info, platform, session.clock(), log, control, session.outputSync(), job, records);
        earlierRun = new EarlierRun(slot, info, log, accounts, job, records, files, digests::get);
        zips = new Zips(slot, info, log, control, platform, job);
        runner = new ProcessRunner(slot, log, control, accounts, platform, supervisor);
        gpu = new AssignedGpu(
                slot,
                info,
                log,
                control,
                accounts,
                supervisor,
                records.get().deviceFiles().lastGpu());
        recovery = new TaskRecovery(
                new RecoveryContext(
                        slot,
                        platform,
                        info,
                        log,
                        session.clock(),
                        control,
                        accounts,
                        session.faults(),
                        runner,
                        gpu,
                        records,
                        files),
                this);
    }

    /**
     * Runs the slot's {@code job.xml}. No process is left when this returns.
     *
     * @param again whether to run it from its very start, whatever an earlier run with no client has done
     */
    public static Outcome run(Session session, boolean again) {
        return run(session, new JobFile(session.slot()), again);
    }

    static Outcome run(Session session, JobFile jobFile, boolean again) {
        int failure = Outcome.BAD_START;
        try {
            JobInfo info = session.info();
            WrapperOptions options = WrapperOptions.parse(info.arguments().all());
            JobSpec job = options.withParameters(jobFile.get());
            for (JobSpec.Warning warning : job.warnings()) {
                session.log().warning("job.xml, line " + warning.line() + ": warning: " + warning.text());
            }
            for (KernelSpec task : job.kernelTasks()) {
                KernelTask.checkAhead(task);
            }
            List<String> arguments = options.forTasks(job);
            Commands commands = new Commands(
                    session.slot(),
                    info.initData(),
                    info.assignment(),
                    options.threads(),
                    arguments,
                    session.platform());
            new SideChannels(
                            session.slot(),
                            session.log(),
                            session.clock(),
                            session.control(),
                            session.accounts(),
                            session.mailbox(),
                            session.client(),
                            options,
                            job.graphics())
                    .start(session.timers());
            try (Supervisor supervisor = new Supervisor(
                    session.slot(),
                    session.log(),
                    session.control(),
                    session.accounts(),
                    session.timers(),
                    session.clock(),
                    session.platform(),
                    options.useTstp())) {
                JobRun run = new JobRun(session, job, supervisor, commands);
                run.prepare(arguments, again);
                failure = Outcome.CHILD_FAILED;
                return run.runAndLeave();
            }
        } catch (JobStopped e) {
            return session.control().stopped();
        } catch (IOException e) {
            return session.faults().ofFile(FILE_TROUBLE, e, failure);
        } catch (UncheckedIOException e) {
            return session.faults().ofFile(FILE_TROUBLE, Objects.requireNonNull(e.getCause()), failure);
        } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
            return session.faults().ofRuntime(e, failure);
        }
    }

    /** Completes what the last start was cut short in, and unzips the inputs, once. */
    private void prepare(List<String> arguments, boolean again) throws IOException {
        earlierRun.check(arguments, again, this::forgetKernelTasks);
        files.open();
        JobRecord record = records.get();
        if (record.tasksDone() > 0) {
            if (session.info().standalone()) {
                session.log().line("tasks that have finished are not run again, unless 'baton run' is given --again");
            }
            EngineJob.complete(session, kernelState(record.tasksDone() - 1));
        }
        if (next().isPresent() && !record.task().started()) {
            zips.discardEarlierOutput();
        }
        if (!record.prepared()) {
            clearStaleProgress(0);
            records.set(record.unpacked(zips.unpack()));
            if (!job.unzip().isEmpty() || job.zip().isPresent()) {
                session.outputSync().sync();
            }
            if (!job.unzip().isEmpty()) {
                records.save(records.get());
            }
        }
        zips.discardInputs();
        if (record.tasksDone() == 0 && !record.task().started() && (record.baseline() < 0 || !record.prepared())) {
            if (session.info().standalone()
                    || job.processes().size() > job.daemons().size()) {
                files.takeBaseline(session.accounts().running());
            }
            recovery.saveBefore(next(), records.get());
        }
    }

    private void forgetKernelTasks() throws IOException {
        for (Path directory : Durable.list(session.slot().file(Slot.STATE))) {
            if (String.valueOf(directory.getFileName()).startsWith("task-")) {
                EngineJob.discard(session, directory);
            }
        }
        session.faults().progressed();
    }

    /** Done before a task is recorded as next, so that a progress file found at a restart is that task's own. */
    private void clearStaleProgress(int index) throws IOException {
        if (index < job.tasks().size()) {
            runner.clearProgress(job.tasks().get(index));
        }
    }

    private Optional<TaskSpec> next() {
        return task(records.get().tasksDone());
    }

    private Optional<TaskSpec> task(int index) {
        return index < job.tasks().size() ? Optional.of(job.tasks().get(index)) : Optional.empty();
    }

    private Outcome runAndLeave() throws IOException {
        Runnable stopWatching = session.timers().onTick(files::watchDisk);
        try {
            return runAll();
        } finally {
            stopWatching.run();
            gpu.end();
            if (session.info().standalone()) {
                stopProcesses();
                earlierRun.leave();
            }
        }
    }

    private Outcome runAll() throws IOException {
        while (next().isPresent()) {
            int index = records.get().tasksDone();
            progress(records.get().task().saved().fraction());
            if (!session.control().awaitResume()) {
                return session.control().stopped();
            }
            Optional<Outcome> outcome = job.tasks().get(index) instanceof ProcessSpec task
                    ? recovery.run(task)
                    : Optional.of(runKernel((KernelSpec) job.tasks().get(index), index));
            if (outcome.isPresent() && outcome.get() instanceof Outcome.Finished) {
                recordFinished(index);
            } else if (outcome.isPresent()) {
                return outcome.get();
            }
        }
        if (supervisor.stopAll()) {
            session.outputSync().sync();
        }
        if (!session.info().standalone() && records.get().baseline() >= 0) {
            // They have no more use, and the zip may need their room.
            files.deleteCopies();
        }
        zips.pack();
        return new Outcome.Finished();
    }

    /** A kernel task's outputs take effect only after the record, so that one that replaces its input never runs twice. */
    private void recordFinished(int index) throws IOException {
        session.outputSync().sync();
        clearStaleProgress(index + 1);
        boolean hadCopies = records.get().task().hasCopies();
        recovery.saveBefore(task(index + 1), records.get().before(index + 1, digests.get(index + 1)));
        session.accounts().checkpointed(records.get().cpu());
        session.faults().progressed();
        if (job.tasks().get(index) instanceof KernelSpec) {
            EngineJob.complete(session, kernelState(index));
        } else if (hadCopies) {
            files.tidy();
        }
    }

    private Outcome runKernel(KernelSpec task, int index) throws IOException {
        startDaemons();
        DoubleConsumer report = fraction -> session.accounts().fraction(overall(index, fraction));
        return new EngineJob(session, kernelState(index), List.of(), report, closed -> {})
                .run(new KernelTask(task), Outcome.CHILD_FAILED);
    }

    private Path kernelState(int index) {
        return session.slot().state("task-" + (index + 1));
    }

    private void startDaemons() throws IOException {
        if (!daemonsRunning) {
            daemonsRunning = true;
            for (ProcessSpec daemon : job.daemons()) {
                runner.startDaemon(daemon, command(daemon));
            }
        }
    }

    private Command command(ProcessSpec task) throws IOException {
        Macros macros = commands.macros(gpu.deviceFor(task));
        for (String macro : macros.undefinedIn(task)) {
            if (explained.add(macro)) {
                session.log()
                        .line(macro + " stays as it is: "
                                + (gpu.exists() ? "the GPU was not found through OpenCL" : "no GPU was assigned"));
            }
        }
        return commands.of(task, macros);
    }

    private double overall(int index, double fraction) {
        return milestones[index] + fraction * (milestones[index + 1] - milestones[index]);
    }

    @Override
    public Command commandFor(ProcessSpec task) throws IOException {
        startDaemons();
        return command(task);
    }

    @Override
    public void stopProcesses() throws IOException {
        supervisor.stopAll();
        daemonsRunning = false;
    }

    @Override
    public Optional<Path> directoryOutsideSlot(ProcessSpec task) throws IOException {
        Path directory = command(task).directory();
        return directory.normalize().startsWith(session.slot().directory()) ? Optional.empty() : Optional.of(directory);
    }

    @Override
    public void progress(double fraction) {
        session.accounts().fraction(overall(records.get().tasksDone(), fraction));
    }

    @Override
    public String digestOfFirst(int tasks) {
        return digests.get(tasks);
    }

    @Override
    public double laterWeight() {
        int index = records.get().tasksDone();
        double own = milestones[index + 1] - milestones[index];
        return own > 0 ? (1 - milestones[index + 1]) / own : 0;
    }
}
