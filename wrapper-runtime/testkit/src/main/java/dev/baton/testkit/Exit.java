package dev.baton.testkit;

import dev.baton.engine.client.Slot;
import java.nio.file.Files;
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

    /** Judges an exit status together with the files that the job left in its slot. */
    static Exit of(int status, Slot slot) {
        // Java reports death by a signal as 128 and its number. These are HUP, INT, QUIT, KILL and TERM.
        boolean signalled = Set.of(129, 130, 131, 137, 143).contains(status);
        boolean finished = Files.exists(slot.file(Slot.FINISH_FILE));
        if (Files.exists(slot.file(Slot.TEMPORARY_EXIT)) && !signalled) {
            return new Exit(Verdict.POSTPONED, status);
        } else if (status == 0 || (signalled && !finished)) {
            return new Exit(status == 0 && finished ? Verdict.SUCCESS : Verdict.RESTART, status);
        }
        return new Exit(Verdict.ERROR, status);
    }
}
