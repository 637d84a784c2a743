package dev.baton.engine.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.Message;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/**
 * What an outcome becomes. This is the one place that decides exit statuses.
 *
 * @param logLine the log's last word
 * @param file what tells the client, where the status alone does not
 */
public record Ending(String logLine, Optional<ClientFile> file, int status) {
    /** The conventional exit status for work that should be run again later. */
    public static final int TRY_AGAIN = 75;

    private static final int ABORTED = 194;

    /** The client reads 256 bytes of a line, and takes a longer delay than a day for five minutes. */
    private static final int MAX_MESSAGE = 250;

    private static final long MAX_DELAY_SECONDS = 86_400;

    /** A file from which the client reads a number, one short line, and a line that says whether that is a notice. */
    public record ClientFile(String name, long number, Optional<Message> message) {
        byte[] contents(Log log) {
            String text = number + "\n";
            if (message.isPresent()) {
                String line = log.withoutSecrets(message.get().text())
                        .strip()
                        .lines()
                        .findFirst()
                        .orElse("");
                while (line.getBytes(UTF_8).length > MAX_MESSAGE) {
                    line = line.substring(0, Math.min(line.length() - 1, MAX_MESSAGE));
                }
                text += line + "\n" + (message.get().notice() ? "notice" : "") + "\n";
            }
            return text.getBytes(UTF_8);
        }
    }

    /** The ending of a job's own process. */
    static Ending of(Outcome outcome, boolean standalone) {
        if (outcome instanceof Outcome.Finished finished) {
            String words = finished.message().isPresent()
                    ? ": " + finished.message().get().text()
                    : "";
            return new Ending(
                    "finished" + words, Optional.of(new ClientFile(Slot.FINISH_FILE, 0, finished.message())), 0);
        } else if (outcome instanceof Outcome.Failed failed) {
            ClientFile file = new ClientFile(Slot.FINISH_FILE, failed.status(), Optional.of(failed.message()));
            return new Ending("failed: " + failed.message().text(), Optional.of(file), failed.status());
        } else if (outcome instanceof Outcome.Postponed postponed) {
            long seconds =
                    Math.max(1, Math.min(MAX_DELAY_SECONDS, postponed.delay().toSeconds()));
            ClientFile file = new ClientFile(Slot.TEMPORARY_EXIT, seconds, Optional.of(postponed.reason()));
            // With no client to start the job again, status 0 would pass for success.
            return new Ending(
                    "postponed for " + seconds + " s: " + postponed.reason().text(),
                    Optional.of(file),
                    standalone ? TRY_AGAIN : 0);
        }
        Control.Stop cause = ((Outcome.Stopped) outcome).cause();
        return new Ending("stopped: " + cause.reason, Optional.empty(), cause == Control.Stop.ABORT ? ABORTED : 0);
    }

    /** The exit status of a command that a person ran: 0 if the job is done, 1 if it failed, else {@link #TRY_AGAIN}. */
    public static int commandStatus(Outcome outcome) {
        return outcome instanceof Outcome.Finished ? 0 : outcome instanceof Outcome.Failed ? 1 : TRY_AGAIN;
    }

    /** Writes the log's line and the client's file. */
    void announce(Slot slot, Log log) {
        log.line(logLine);
        LaunchGuard.release(slot, log);
        if (file.isPresent()) {
            write(file.get(), slot, log);
        }
    }

    /** Writes over the reserve, which takes no new disk space, and renames it, so that the client never reads half a file. */
    static void write(ClientFile file, Slot slot, Log log) {
        byte[] contents = file.contents(log);
        try {
            try (FileChannel channel =
                    FileChannel.open(slot.file(Slot.RESERVE), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                Durable.write(channel, ByteBuffer.wrap(contents));
                channel.truncate(contents.length);
            }
            Durable.rename(slot.file(Slot.RESERVE), slot.file(file.name()));
        } catch (IOException e) {
            // With status 0 and no file, the client starts the job again, and nothing is lost.
            log.line("the client could not be told: " + Text.cause(e));
        }
    }
}
