package dev.baton.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/** How a start of a job ended, as a client would judge it. */
public record Exit(Verdict verdict, int status) {
    /** What a client does next. */
    public enum Verdict {
        /** It uploads the results. */
        SUCCESS,
        /** It reports an error, and the work is lost. */
        ERROR,
        /** It starts the job again. */
        RESTART,
        /** It starts the job again after the delay in {@code boinc_temporary_exit}. */
        POSTPONED
    }

    /** The signals after which a client starts a job again: HUP, INT, QUIT, KILL and TERM. */
    private static final Set<Integer> FROM_OUTSIDE = Set.of(1, 2, 3, 9, 15);

    /** The same on Windows: the statuses of Ctrl-C, a shutdown, and a DLL that could not start. */
    private static final Set<Integer> FROM_WINDOWS = Set.of(0xC000013A, 0x40010004, 0xC0000142, 0xC000026B);

    /**
     * Judges an ending together with the files that the job left in its slot.
     *
     * @param signal what it died of, or 0. A JVM that exits with 143 on TERM has not died of it.
     */
    static Exit of(int status, int signal, Slot slot, boolean windows) throws IOException {
        boolean finished = Disk.exists(slot.file(Slot.FINISH_FILE));
        Verdict verdict;
        if (signal != 0) {
            verdict = FROM_OUTSIDE.contains(signal) ? Verdict.RESTART : Verdict.ERROR;
        } else if (hasTemporaryExit(slot) && (!windows || (status == 0 && !finished))) {
            verdict = Verdict.POSTPONED;
        } else if (status == 0) {
            verdict = finished ? Verdict.SUCCESS : Verdict.RESTART;
        } else {
            verdict = windows && FROM_WINDOWS.contains(status) ? Verdict.RESTART : Verdict.ERROR;
        }
        return new Exit(verdict, status);
    }

    /** A client ignores one that has no line for the reason. */
    private static boolean hasTemporaryExit(Slot slot) throws IOException {
        Path file = slot.file(Slot.TEMPORARY_EXIT);
        String text = Disk.exists(file) ? Files.readString(file, ISO_8859_1).stripLeading() : "";
        return text.indexOf('\n') >= 0 && text.indexOf('\n') < text.length() - 1;
    }
}
