package dev.baton.wrapper.recovery;

import dev.baton.JobStopped;
import dev.baton.device.RestartRule.Seat;
import dev.baton.engine.client.Accounts;
import dev.baton.engine.io.Text;
import dev.baton.rules.Work;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.process.ProcessRun;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.DoubleConsumer;

/** Follows one run of a process task: notes its progress and its GPU in the record, and keeps a checkpoint to go back to. */
final class TaskWatch implements ProcessRun.Listener {
    /** The client keeps the CPU time too, so a task that saves every second need not cost a sync each time. */
    private static final double RECORD_EVERY_SECONDS = 30;

    /** Keeping a checkpoint takes at most a share of the running time, and writes at most so much for each second of it. */
    private static final double KEEPING_SHARE = 0.005;

    private static final double KEPT_BYTES_PER_SECOND = 500_000;
    private static final long MOST_KEPT_BYTES = 1 << 30;

    /** A checkpoint that has just changed may be half written. One that never rests is taken after this many looks. */
    private static final int RESTLESS_LOOKS = 4;

    /** Without POSIX files, as on Windows, a task can fail to open or replace a file while another process reads it. */
    private static final boolean READING_IS_HARMLESS =
            FileSystems.getDefault().supportedFileAttributeViews().contains("posix");

    private final ProcessSpec task;
    private final boolean resumed;
    private final Optional<Seat> resumedFrom;
    private final RecoveryContext context;
    private final RecordStore records;
    private final Accounts accounts;
    private final DoubleConsumer report;
    private final Attempt attempt;

    /** Found before the task starts, as following a soft link opens the file. */
    private final Optional<Path> checkpoint;

    private boolean progressed;
    private boolean announced;
    private boolean gpuNoted;
    private boolean justSaved;
    private boolean unkept;
    private int restlessLooks;
    private long keptBytes;
    private double nextRecord;
    private double nextKeep;

    /**
     * A run that begins now.
     *
     * @param resumed whether the run goes on from saved work
     * @param announced whether the log has already said what became of that
     * @param report is told the task's progress
     */
    TaskWatch(ProcessSpec task, boolean resumed, boolean announced, RecoveryContext context, DoubleConsumer report) {
        this.task = task;
        this.resumed = resumed;
        this.context = context;
        this.report = report;
        records = context.records();
        accounts = context.accounts();
        resumedFrom = state().saved().gpu();
        this.announced =
                announced || !resumed || resumedFrom.isEmpty() || !context.gpu().exists();
        attempt = new Attempt(!task.checkpointFile().isEmpty(), state().saved().fraction(), accounts.running());
        checkpoint = task.checkpointFile().isEmpty()
                ? Optional.empty()
                : Optional.of(context.slot().resolve(task.checkpointFile()));
        gpuNoted = !context.gpu().pending();
        nextKeep = accounts.running() + 1;
    }

    private TaskRecord state() {
        return records.get().task();
    }

    private void set(TaskRecord next) {
        records.set(records.get().with(next));
    }

    /** Whether the files are this run's own work: it began afresh, or has made progress since it resumed. */
    boolean ownsTheWork() {
        return !resumed || progressed;
    }

    /** Whether the run has gone on for too long to be failing over what it resumed from. */
    boolean settled() {
        return attempt.settled(accounts.running());
    }

    @Override
    public void progress(double fraction) {
        attempt.reported(fraction);
        set(state().with(state().saved().at(fraction)));
        report.accept(fraction);
    }

    @Override
    public void checkpointed(ProcessSpec checkpointing) {
        accounts.checkpointed(accounts.cpu());
        attempt.checkpointed(accounts.running());
        justSaved = true;
        unkept = READING_IS_HARMLESS;
    }

    @Override
    public boolean look() throws IOException {
        context.gpu().look();
        boolean news = !gpuNoted && !context.gpu().pending();
        gpuNoted |= news;
        if (resumed && !progressed && attempt.progressed(accounts.running())) {
            progressed = true;
            news = true;
            set(state().progressed());
        }
        if (progressed && gpuNoted) {
            announce();
        }
        if (ownsTheWork()) {
            news |= justSaved && accounts.running() >= nextRecord;
            news |= dropOvertakenWork();
            try {
                news |= keepCheckpoint();
            } catch (JobStopped copyCutShort) {
                // The run sees the stop next. It must still end the task in order, and save the record.
            }
        }
        justSaved = false;
        if (news) {
            nextRecord = accounts.running() + RECORD_EVERY_SECONDS;
            try {
                save();
            } catch (IOException e) {
                // A restart works all of it out again from the files, so the task need not stop for this.
                context.log().warning("the job's record cannot be brought up to date: " + Text.cause(e));
            }
        }
        return context.gpu().pending() || !ownsTheWork() || state().setAside().isPresent();
    }

    /** Logs that the resume has worked. Until then nothing is said, as the task may yet refuse its files. */
    void announce() {
        if (!announced) {
            announced = true;
            context.log()
                    .line("restart: "
                            + TaskRecovery.move(resumedFrom, context.gpu().seat()) + attempt.account());
        }
    }

    /** Brings the record up to date, and stores it. */
    void save() throws IOException {
        Optional<Seat> gpu = context.gpu().seat();
        if (ownsTheWork()) {
            Optional<String> stamp =
                    checkpoint.isPresent() ? context.platform().stampOf(checkpoint.get()) : Optional.empty();
            set(state().with(state().saved().on(gpu, stamp.orElse(""))));
        }
        JobRecord record = records.get();
        records.save(gpu.isPresent() ? record.with(record.deviceFiles().ranOn(gpu.get())) : record);
        context.files().tidy();
        boolean saved = task.checkpointFile().isEmpty() ? progressed : attempt.hasCheckpointed();
        if (ownsTheWork()
                && saved
                && work().running().toMillis() >= 1100 * state().tries().lostSeconds()) {
            context.faults().progressed();
        }
    }

    private Work work() {
        return state().saved().on(context.gpu().seat(), "").work(task, accounts.elapsed(), true);
    }

    private boolean dropOvertakenWork() {
        Optional<TaskRecord.Kept> setAside = state().setAside();
        if (setAside.isEmpty()
                || setAside.get().task() != records.get().tasksDone()
                || setAside.get().work().worthKeepingBeside(work())) {
            return false;
        }
        set(state().withSetAside(Optional.empty()));
        return true;
    }

    private boolean keepCheckpoint() throws IOException {
        if (!unkept
                || accounts.running() < nextKeep
                || context.control().stopping()
                || (justSaved && restlessLooks++ < RESTLESS_LOOKS)) {
            return false;
        }
        restlessLooks = 0;
        long began = context.clock().nanos();
        Optional<TaskRecord.Kept> kept = context.files()
                .keep(task, work(), WorkCopier.Purpose.GO_BACK, records.get().baseline(), bytes -> {
                    keptBytes = bytes;
                    return bytes <= MOST_KEPT_BYTES;
                });
        double pause = Math.max(1, (context.clock().nanos() - began) / 1e9 / KEEPING_SHARE);
        if (kept.isPresent()) {
            unkept = false;
            set(state().withEarlier(kept));
            long period = context.info().initData().checkpointPeriod().toSeconds();
            pause = Math.max(pause, Math.max((double) period, keptBytes / KEPT_BYTES_PER_SECOND));
        }
        nextKeep = accounts.running() + pause;
        return kept.isPresent();
    }
}
