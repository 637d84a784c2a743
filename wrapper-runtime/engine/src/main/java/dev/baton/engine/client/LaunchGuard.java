package dev.baton.engine.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.AbortSignal;
import dev.baton.shims.os.StandardOutput;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The engine's side of a launcher's promise that the JVM's own troubles only postpone a job. The launcher on Linux
 * leaves a guard: a temporary exit that excuses any status until the outcome is known. Both launchers count the starts
 * that never get here, and leave a crash's report for the next start to count.
 */
public final class LaunchGuard {
    /** The launcher's count of starts in a row that did not reach the engine. */
    public static final String STARTING = "baton_starting";

    public static final String CRASH_REPORT = "baton_crash.log";

    /** Tells the launcher that the wrapper has run out of its small heap in this slot. */
    public static final String LARGE_HEAP = "baton_large_heap";

    /** The system property that is true if the launcher has left a guard. */
    public static final String PROPERTY = "baton.guarded";

    /** The system property with the descriptor that holds standard output, while the launcher sends that to the log. */
    public static final String SAVED_OUTPUT = "baton.saved.output";

    public static final String REASON = "The app's Java runtime stopped unexpectedly";

    private static final int REPORT_HEAD_BYTES = 4096;

    /** Once set, a temporary exit in the slot is this process's own last word, and no longer the guard. */
    private static volatile boolean released;

    private LaunchGuard() {}

    /** Tells the launcher that the runtime works. It gives its last try an empty guard, which this fills again. */
    static void started(Slot slot) throws IOException {
        Durable.delete(slot.file(STARTING));
        Path guard = slot.file(Slot.TEMPORARY_EXIT);
        if (Boolean.getBoolean(PROPERTY) && (!Disk.exists(guard) || Files.size(guard) == 0)) {
            Files.writeString(guard, "60\n" + REASON + "\n");
        }
    }

    /** Takes over from the launcher, before any task starts or driver loads. */
    static void takeOver(Timers timers) throws IOException {
        String savedOutput = System.clearProperty(SAVED_OUTPUT);
        if (savedOutput != null) {
            StandardOutput.restoreFrom(Integer.parseInt(savedOutput));
        }
        if (Boolean.getBoolean(PROPERTY)) {
            // A driver's abort() must be a crash that the guard excuses, and drivers replace the handler as they load.
            timers.onTick(AbortSignal.sentToCrashHandler());
        }
    }

    /** Lets the exit status count again. The guard's disk space is kept for the job's last word. */
    static void release(Slot slot, Log log) {
        released = true;
        try {
            if (Disk.exists(slot.file(Slot.TEMPORARY_EXIT))) {
                Durable.rename(slot.file(Slot.TEMPORARY_EXIT), slot.file(Slot.RESERVE));
            }
        } catch (IOException e) {
            log.line("the client will start the task once more: " + Text.cause(e));
        }
    }

    static boolean isReleased() {
        return released;
    }

    /** For a JVM that ends on purpose without having opened a job. */
    public static void withdraw(Slot slot, Log log) throws IOException {
        release(slot, log);
        Durable.delete(slot.file(STARTING));
    }

    /** Counts the last start's crash, if it had one. Returns the failure if that was one crash too many. */
    static Optional<Outcome> countCrash(Slot slot, Faults faults, Log log) throws IOException {
        Path report = slot.file(CRASH_REPORT);
        if (!Disk.exists(report)) {
            return Optional.empty();
        }
        String head;
        try (InputStream stream = Files.newInputStream(report)) {
            head = new String(stream.readNBytes(REPORT_HEAD_BYTES), ISO_8859_1);
        }
        Durable.delete(report);
        // The launcher empties a report that it has counted itself.
        if (head.isEmpty()) {
            return Optional.empty();
        }
        Crash crash = Crash.of(head);
        log.line("the last start crashed: " + crash.cause());
        // The client has waited already, so a postponement needs only to be counted.
        Outcome outcome = faults.judge(crash.blame(), "The app crashed: " + crash.cause());
        return outcome instanceof Outcome.Failed ? Optional.of(outcome) : Optional.empty();
    }
}
