package dev.baton.engine.client;

import dev.baton.BatonException;
import dev.baton.Client;
import dev.baton.InitData;
import dev.baton.Message;
import dev.baton.device.Assignment;
import dev.baton.device.DeviceRequest;
import dev.baton.device.DeviceRule;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One start of a job: the slot's lock, the connection to the client, and the thread that keeps it going. */
public final class Session {
    private static final long TICK_NANOS = 60_000_000;
    private static final long LOCK_WAIT_MILLIS = 35_000;
    private static final long MAIL_WAIT_MILLIS = 10_000;

    private final Slot slot;
    private final Log log;
    private final Platform platform = Platform.current();
    private final Control control;
    private final Closeable lock;
    private final Arguments arguments;
    private final Accounts accounts;
    private final Mailbox mailbox;
    private final @Nullable Protocol protocol;
    private final Assignment assignment;
    private final List<Runnable> tickers = new CopyOnWriteArrayList<>();
    private final LastResort lastResort;
    private final Object exchange = new Object();
    private volatile InitData initData;
    private volatile boolean usesGpu;
    private boolean connected = true;
    private int status = -1;
    private long syncedAt;

    /** A start that ended before it had a session. The client has been told. */
    public static final class NotStarted extends Exception {
        private static final long serialVersionUID = 1;

        public final transient Outcome outcome;
        public final int status;

        private NotStarted(Outcome outcome, Slot slot, Log log) {
            this.outcome = outcome;
            status = Ending.announce(outcome, slot, log);
        }
    }

    private Session(Slot slot, Log log, List<String> given, Control control, Closeable lock, InitData data)
            throws IOException {
        this.slot = slot;
        this.log = log;
        this.control = control;
        this.lock = lock;
        initData = data;
        log.hide(InitDataFile.secrets(data));
        arguments = Arguments.parse(given);
        Optional<SharedMemory> memory = SharedMemory.attach(slot, data);
        assignment = DeviceRule.assignment(
                new DeviceRequest(arguments.apiVersion(), data, memory.isPresent(), arguments.all()));
        usesGpu = assignment.gpuNumber().isPresent();
        accounts = new Accounts(data, platform::cpuSeconds);
        mailbox = new Mailbox(slot, log, memory.isEmpty());
        lastResort = new LastResort(control);
        long client = (long) data.number("client_pid", 0);
        Optional<BooleanSupplier> alive = client > 0 ? Optional.of(platform.watch(client)) : Optional.empty();
        protocol = memory.isEmpty()
                ? null
                : new Protocol(memory.get(), control, accounts, mailbox, data, alive, this::reread);
    }

    /** Takes the slot and attaches to the client, if there is one. */
    public static Session open(Slot slot, List<String> arguments, Log log) throws NotStarted {
        Platform.loadInBackground();
        Control control = new Control();
        Platform.current().onTermination(() -> control.requestStop(Control.Stop.SIGNAL));
        try {
            slot.started();
            Closeable lock = lock(slot, control, log);
            Durable.delete(slot.file(Slot.FINISH_FILE));
            Session session = new Session(slot, log, arguments, control, lock, InitDataFile.read(slot));
            Thread thread = new Thread(session::pump, "baton-client");
            thread.setDaemon(true);
            thread.start();
            return session;
        } catch (IOException e) {
            throw new NotStarted(new Outcome.Failed(Outcome.BAD_START, Text.cause(e)), slot, log);
        } catch (BatonException e) {
            throw new NotStarted(Outcome.Failed.of(Outcome.BAD_START, e), slot, log);
        }
    }

    private static Closeable lock(Slot slot, Control control, Log log) throws IOException, NotStarted {
        for (long waited = 0; ; waited += 100) {
            Optional<Closeable> lock = Platform.current().tryLock(slot.file("boinc_lockfile"));
            if (lock.isPresent()) {
                return lock.get();
            } else if (waited == 0) {
                log.line("waiting for another process to leave the slot");
            } else if (waited >= LOCK_WAIT_MILLIS) {
                Message reason = Message.of("Another process is still running in this task's directory");
                throw new NotStarted(new Outcome.Postponed(Duration.ofMinutes(10), reason), slot, log);
            }
            if (control.await(control::stopping, 100)) {
                throw new NotStarted(new Outcome.Stopped(Control.Stop.SIGNAL), slot, log);
            }
        }
    }

    private void pump() {
        long last = System.nanoTime();
        for (long now = last; tick(now - last); now = System.nanoTime()) {
            last = now;
            LockSupport.parkNanos(TICK_NANOS);
        }
    }

    /** Returns false once the session has ended. It is a method of its own so that the JVM soon compiles it. */
    private boolean tick(long nanos) {
        if (!control.suspended()) {
            accounts.ran(nanos);
        }
        synchronized (exchange) {
            if (!connected) {
                return false;
            } else if (protocol != null) {
                protocol.step(nanos);
            }
        }
        tickers.forEach(Runnable::run);
        if (lastResort.due(nanos)) {
            log.line("the work did not stop in time, and is cut off at its last checkpoint");
            exitNow(stopped());
        }
        return true;
    }

    private void reread() {
        try {
            InitData data = InitDataFile.read(slot);
            log.hide(InitDataFile.secrets(data));
            initData = data.fields().isEmpty() ? initData : data;
        } catch (IOException | BatonException e) {
            log.line("the new init_data.xml cannot be read, so the old one stays: " + e.getMessage());
        }
    }

    /** The outcome for a job that obeys the stop that has been requested. */
    public Outcome stopped() {
        return new Outcome.Stopped(control.stop().orElse(Control.Stop.SIGNAL));
    }

    /** Tells the client how this start ended, and returns the exit status. Only the first call counts. */
    public synchronized int conclude(Outcome given) {
        if (status >= 0) {
            return status;
        }
        boolean finished = given instanceof Outcome.Finished;
        for (long waited = 0;
                finished && mailbox.hasMail() && !control.stopping() && waited < MAIL_WAIT_MILLIS;
                waited += 50) {
            control.await(control::stopping, 50);
        }
        if (finished) {
            accounts.fraction(1);
        }
        synchronized (exchange) {
            connected = false;
            if (protocol != null) {
                protocol.step(0);
                protocol.sendStatus();
            }
        }
        // A client that has asked for a quit will start the job again, and must not find a finish file then.
        boolean overtaken = finished && !standalone() && control.stopping();
        status = Ending.announce(overtaken ? stopped() : given, slot, log);
        if (standalone() && given instanceof Outcome.Postponed) {
            // With no client to start the job again, status 0 would pass for success.
            status = Outcome.TRY_AGAIN;
        }
        if (usesGpu && accounts.running() > 0) {
            // Running time is counted in whole ticks, and a start can be shorter than one.
            double seconds = accounts.running() + TICK_NANOS / 1e9;
            String share = Text.fixed(Math.max(0.01, accounts.cpuThisStart() / seconds), 2);
            log.line("share of a core used in " + Text.fixed(accounts.running(), 1)
                    + " s, for app_config.xml: <cpu_usage>" + share + "</cpu_usage>");
        }
        try {
            lock.close();
        } catch (IOException e) {
            log.line("the slot's lock stays until exit: " + Text.cause(e));
        }
        return status;
    }

    /** For a process that Baton does not end itself: keeps its exit status from being misread. */
    public void guardExit(Outcome outcome) throws IOException {
        Thread thread = new Thread(() -> endLingering(outcome), "baton-exit");
        thread.setDaemon(true);
        thread.start();
        if (outcome instanceof Outcome.Failed) {
            Durable.delete(slot.file(Slot.FINISH_FILE));
        } else if (outcome instanceof Outcome.Stopped && !standalone()) {
            Ending.write(slot, log, Slot.TEMPORARY_EXIT, 1, Optional.empty());
        }
    }

    /** A stop still ends a process that outlives its job, and the signals that Baton took over still work. */
    private void endLingering(Outcome outcome) {
        boolean signalledLater = !control.stopping();
        control.await(control::stopping, Long.MAX_VALUE);
        while (!signalledLater && !lastResort.due(TICK_NANOS)) {
            LockSupport.parkNanos(TICK_NANOS);
        }
        exitNow(outcome);
    }

    /** Concludes and ends the process, whatever its other threads are doing. */
    public void exitNow(Outcome outcome) {
        platform.exitNow(conclude(outcome));
    }

    /** Runs a quick action every 60 ms on the session's thread, until the result is run. */
    public Runnable onTick(Runnable ticker) {
        tickers.add(ticker);
        return () -> tickers.remove(ticker);
    }

    /** Makes all that the job has written, in the slot and behind its links, durable. */
    public void syncOutputs() throws IOException {
        long began = System.currentTimeMillis();
        platform.syncChanges(List.of(slot.directory(), projectDirectory().orElse(slot.directory())), syncedAt);
        syncedAt = began;
    }

    public Optional<Path> projectDirectory() {
        Optional<String> name = initData.text("project_dir");
        return name.isPresent() ? Optional.of(slot.file(name.get())) : Optional.empty();
    }

    /** How many cores the job may keep busy. */
    public int cores() {
        double assigned = initData.number("ncpus", 0);
        int all = Runtime.getRuntime().availableProcessors();
        return assigned > 0 ? (int) Math.max(1, Math.round(assigned)) : standalone() ? all : 1;
    }

    public Client.Status status() {
        String beat = protocol == null ? "" : protocol.heartbeat();
        int sporadic = (int) SharedMemory.number(beat, "sporadic_ca");
        return new Client.Status(
                control.suspended(),
                control.stopping(),
                beat.contains("<network_suspended/>"),
                (long) SharedMemory.number(beat, "wss"),
                (long) SharedMemory.number(beat, "max_wss"),
                switch (sporadic) {
                    case 1 -> Client.Sporadic.DONT_COMPUTE;
                    case 2 -> Client.Sporadic.COULD_COMPUTE;
                    case 3 -> Client.Sporadic.COMPUTING;
                    default -> Client.Sporadic.NONE;
                });
    }

    /** Says whether the job turned out to run on a GPU. */
    public void usesGpu(boolean uses) {
        usesGpu = uses;
    }

    public boolean standalone() {
        return protocol == null;
    }

    public Slot slot() {
        return slot;
    }

    public Log log() {
        return log;
    }

    public Control control() {
        return control;
    }

    public Accounts accounts() {
        return accounts;
    }

    public Mailbox mailbox() {
        return mailbox;
    }

    public InitData initData() {
        return initData;
    }

    public Arguments arguments() {
        return arguments;
    }

    public Assignment assignment() {
        return assignment;
    }

    public LastResort lastResort() {
        return lastResort;
    }
}
