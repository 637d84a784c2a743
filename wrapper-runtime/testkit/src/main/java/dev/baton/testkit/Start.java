package dev.baton.testkit;

import dev.baton.engine.io.Threads;
import dev.baton.shims.os.Launched;
import dev.baton.testkit.Exit.Verdict;
import dev.baton.testkit.Limits.Breach;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One start of a job: it holds the job to its limits while it runs, and judges it once when it has ended. */
final class Start {
    /** A client aborts a job that has exited more often than this, unasked and with no checkpoint. */
    private static final int MOST_EXITS = 100;

    /** BOINC's statuses for that, and for an output that is not there. */
    private static final int TOO_MANY_EXITS = -226;

    private static final int FILE_MISSING = -163;

    final Connection connection;
    private final Launched launched;
    private final JobFiles files;
    private final Limits limits;
    private final double checkpointBefore;
    private int earlyExits;
    private volatile String pending = "";
    private volatile @Nullable Breach breach;
    private volatile @Nullable IOException failure;
    private @Nullable Exit exit;

    /** The early exits are those since the job's last checkpoint. */
    Start(
            Launched launched,
            Connection connection,
            JobFiles files,
            Limits limits,
            int earlyExits,
            double checkpointBefore) {
        this.launched = launched;
        this.connection = connection;
        this.files = files;
        this.limits = limits;
        this.earlyExits = earlyExits;
        this.checkpointBefore = checkpointBefore;
    }

    void watch() {
        Threads.start("stand-in-limits", () -> {
            try {
                while (breach == null && !process().waitFor(Limits.LOOK_MILLIS, TimeUnit.MILLISECONDS)) {
                    breach = limits.look(process().toHandle()).orElse(null);
                }
            } catch (IOException e) {
                failure = e;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            process().destroyForcibly();
        });
    }

    Process process() {
        return launched.process();
    }

    /** Notes that the client itself is ending the job, with {@code quit}, {@code abort} or {@code kill}. */
    void endingBy(String request) {
        pending = request;
    }

    Optional<String> complaint() {
        return Optional.ofNullable(breach).map(Breach::reason);
    }

    int earlyExits() {
        return earlyExits;
    }

    /** What the client makes of this start, which has ended. */
    synchronized Exit exit() {
        if (exit == null) {
            connection.close();
            try {
                exit = judge();
            } catch (IOException e) {
                throw new UncheckedIOException("the stand-in client cannot look at the job", e);
            }
        }
        return exit;
    }

    private Exit judge() throws IOException {
        IOException problem = failure;
        if (problem != null) {
            throw problem;
        }
        int signal = launched.signal().getAsInt();
        Exit own = Exit.of(process().exitValue(), signal, files.slot, connection.isWindows());
        if (connection.reports.stream().anyMatch(report -> report.checkpointCpu() > checkpointBefore)) {
            earlyExits = 0;
        }
        boolean again = own.verdict() == Verdict.RESTART || own.verdict() == Verdict.POSTPONED;
        earlyExits += again && signal == 0 && pending.isEmpty() ? 1 : 0;
        Breach found = breach;
        if (found == null && own.verdict() != Verdict.ERROR) {
            found = findBreach(own.verdict()).orElse(null);
        }
        if (found != null) {
            breach = found;
            return new Exit(Verdict.ERROR, found.status());
        }
        // After its own request a client ignores the exit. An error or a postponement is still shown to the test.
        return switch (pending) {
            case "abort" -> new Exit(Verdict.ERROR, own.status());
            case "quit" -> own.verdict() == Verdict.SUCCESS ? new Exit(Verdict.RESTART, own.status()) : own;
            case "kill" -> own.verdict() == Verdict.SUCCESS ? own : new Exit(Verdict.RESTART, own.status());
            default -> own;
        };
    }

    private Optional<Breach> findBreach(Verdict verdict) throws IOException {
        Optional<String> stranded = verdict == Verdict.SUCCESS ? files.outputOverItsLink() : Optional.empty();
        if (stranded.isPresent()) {
            return Optional.of(new Breach(
                    FILE_MISSING,
                    "the output " + stranded.get()
                            + " was written over its link, and never reached the project directory"));
        } else if (earlyExits > MOST_EXITS) {
            return Optional.of(new Breach(
                    TOO_MANY_EXITS,
                    "the client aborted the job: it exited more than " + MOST_EXITS + " times with no checkpoint"));
        }
        return limits.checkDisk();
    }
}
