package dev.baton.engine.client;

import dev.baton.InitData;
import dev.baton.Message;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.shims.os.Platform;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The parts of one start of a job. Only the classes that wire a job up see this: all others are handed the parts that they use. */
public record Session(
        Slot slot,
        Log log,
        Clock clock,
        Platform platform,
        Control control,
        JobInfo info,
        Accounts accounts,
        Mailbox mailbox,
        ClientConnection client,
        Timers timers,
        Faults faults,
        OutputSync outputSync,
        StopDeadline stopDeadline,
        JobExit exit) {
    private static final long LOCK_WAIT_MILLIS = 35_000;

    /** A start that ended before it had a session. The client has been told. */
    public static final class NotStarted extends Exception {
        private static final long serialVersionUID = 1;

        public final transient Outcome outcome;
        public final int status;

        private NotStarted(Outcome outcome, Slot slot, Log log) {
            this.outcome = outcome;
            // Only a file that is known to be absent shows that no client reads the status.
            Ending ending = Ending.of(outcome, Files.notExists(slot.file(Slot.INIT_DATA)));
            ending.announce(slot, log);
            status = ending.status();
        }
    }

    /** Takes the slot, attaches to the client if there is one, and starts answering it. */
    public static Session open(Slot slot, List<String> arguments, Log log) throws NotStarted {
        return open(slot, arguments, log, () -> {});
    }

    /** The same, with work to do where it would wait for the native bindings to load. */
    public static Session open(Slot slot, List<String> arguments, Log log, Runnable meanwhile) throws NotStarted {
        Faults faults = new Faults(slot, log, Clock.SYSTEM);
        try {
            Platform.loadInBackground();
            Platform platform = Platform.current();
            Control control = new Control();
            platform.onTermination(() -> control.requestStop(Control.Stop.SIGNAL));
            LaunchGuard.started(slot);
            Closeable lock = lock(slot, platform, control, log);
            Durable.delete(slot.file(Slot.FINISH_FILE));
            Optional<Outcome> gaveUp = LaunchGuard.countCrash(slot, faults, log);
            if (gaveUp.isPresent()) {
                throw new NotStarted(gaveUp.get(), slot, log);
            }
            Session session = connect(slot, log, platform, control, faults, arguments, lock);
            meanwhile.run();
            LaunchGuard.takeOver(session.timers());
            new ClientThread(session).start();
            return session;
        } catch (IOException e) {
            throw new NotStarted(faults.ofFile("The task cannot start", e, Outcome.BAD_START), slot, log);
        } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
            throw new NotStarted(faults.ofRuntime(e, Outcome.BAD_START), slot, log);
        }
    }

    private static Closeable lock(Slot slot, Platform platform, Control control, Log log)
            throws IOException, NotStarted {
        for (long waited = 0; ; waited += 100) {
            Optional<Closeable> lock = platform.tryLock(slot.file("boinc_lockfile"));
            if (lock.isPresent()) {
                return lock.get();
            } else if (waited == 0) {
                log.line("waiting for another process to leave the slot");
            } else if (waited >= LOCK_WAIT_MILLIS) {
                Message reason = Message.of("Another process is still running in this task's directory");
                throw new NotStarted(new Outcome.Postponed(Duration.ofMinutes(10), reason), slot, log);
            }
            if (control.await(control::stopping, 100)) {
                throw new NotStarted(control.stopped(), slot, log);
            }
        }
    }

    private static Session connect(
            Slot slot,
            Log log,
            Platform platform,
            Control control,
            Faults faults,
            List<String> arguments,
            Closeable lock)
            throws IOException {
        InitData data = InitDataFile.read(slot);
        log.hide(InitDataFile.secrets(data));
        Optional<SharedMemory> memory = SharedMemory.attach(slot, data, platform);
        JobInfo info = new JobInfo(slot, log, data, arguments, memory.isEmpty());
        Accounts accounts = new Accounts(data, platform::cpuSeconds);
        accounts.usesGpu(info.assignment().gpuNumber().isPresent());
        Mailbox mailbox = Mailbox.open(slot, info, platform);
        long clientPid = (long) data.number("client_pid", 0);
        Optional<BooleanSupplier> alive = clientPid > 0 ? Optional.of(platform.watch(clientPid)) : Optional.empty();
        ClientConnection client = new ClientConnection(
                memory.isEmpty()
                        ? null
                        : new Protocol(memory.get(), control, accounts, mailbox, data, alive, info::refresh),
                control);
        StopDeadline deadline = new StopDeadline(control);
        JobExit exit = new JobExit(
                slot,
                log,
                control,
                accounts,
                mailbox,
                client,
                faults,
                deadline,
                info.standalone(),
                lock,
                platform::exitNow);
        return new Session(
                slot,
                log,
                Clock.SYSTEM,
                platform,
                control,
                info,
                accounts,
                mailbox,
                client,
                new Timers(),
                faults,
                new OutputSync(slot, info, platform, Clock.SYSTEM),
                deadline,
                exit);
    }
}
