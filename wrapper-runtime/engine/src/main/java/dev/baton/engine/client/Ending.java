package dev.baton.engine.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.Message;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;

/** The one place where an outcome becomes files and an exit status. */
final class Ending {
    private static final int ABORTED = 194;
    private static final int MAX_MESSAGE = 250;

    private Ending() {}

    static int announce(Outcome outcome, Slot slot, Log log) {
        try {
            if (outcome instanceof Outcome.Finished finished) {
                log.line("finished"
                        + (finished.message().isPresent()
                                ? ": " + finished.message().get().text()
                                : ""));
                write(slot, log, Slot.FINISH_FILE, 0, finished.message());
            } else if (outcome instanceof Outcome.Failed failed) {
                log.line("failed: " + failed.message().text());
                write(slot, log, Slot.FINISH_FILE, failed.status(), Optional.of(failed.message()));
            } else if (outcome instanceof Outcome.Postponed postponed) {
                long seconds = Math.max(1, postponed.delay().toSeconds());
                log.line(
                        "postponed for " + seconds + " s: " + postponed.reason().text());
                write(slot, log, Slot.TEMPORARY_EXIT, seconds, Optional.of(postponed.reason()));
            } else if (outcome instanceof Outcome.Stopped stopped) {
                log.line("stopped: " + stopped.cause().reason);
            }
        } catch (IOException e) {
            // With status 0 and no file, the client starts the job again, and nothing is lost.
            log.line("the client could not be told: " + Text.cause(e));
        }
        if (outcome instanceof Outcome.Stopped stopped && stopped.cause() == Control.Stop.ABORT) {
            return ABORTED;
        }
        return outcome instanceof Outcome.Failed failed ? failed.status() : 0;
    }

    /** The client reads a number, one short line, and a line that says whether that is a notice. */
    static void write(Slot slot, Log log, String file, long number, Optional<Message> message) throws IOException {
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
        Files.write(slot.file(file), text.getBytes(UTF_8));
    }
}
