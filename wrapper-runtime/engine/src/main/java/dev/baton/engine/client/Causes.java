package dev.baton.engine.client;

import dev.baton.engine.io.Text;
import dev.baton.rules.FaultRule.Blame;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.List;
import java.util.Optional;

/** Tells from an exception whose fault it is. Java gives most of the system's errors only as text, so the text is read. */
final class Causes {
    /** The C library's and Windows's words for what a computer can lack for a while. */
    private static final List<String> OF_THE_COMPUTER = List.of(
            "No space left on device",
            "Disk quota exceeded",
            "Input/output error",
            "Too many open files",
            "Too many open files in system",
            "Cannot allocate memory",
            "Resource temporarily unavailable",
            "Read-only file system",
            "Stale file handle",
            "No locks available",
            "There is not enough space on the disk",
            "because of an I/O device error",
            "because it is being used by another process",
            "Insufficient system resources exist to complete the requested service");

    /** Their words for a path that is wrong on any computer. */
    private static final List<String> OF_THE_WORKUNIT = List.of(
            "No such file or directory",
            "Not a directory",
            "Is a directory",
            "File name too long",
            "Too many levels of symbolic links",
            "Exec format error",
            "The system cannot find the path specified",
            "The system cannot find the file specified");

    /** What an {@link OutOfMemoryError} says when the system, and not the app's heap, has run out. */
    private static final List<String> OUTSIDE_THE_HEAP =
            List.of("native thread", "cannot allocate", "Unable to allocate", "Map failed");

    private static final int MAX_DEPTH = 20;

    private Causes() {}

    /** For one of Baton's own file calls. It is the computer's fault unless the path is wrong. */
    static Blame ofFile(IOException problem) {
        boolean wrongPath = problem instanceof NoSuchFileException
                || problem instanceof NotDirectoryException
                || problem instanceof FileSystemLoopException
                || endsInOneOf(OF_THE_WORKUNIT, problem);
        return wrongPath ? Blame.WORKUNIT : Blame.COMPUTER;
    }

    /** The shortage or I/O error behind an exception, in words, if there is one. */
    static Optional<String> ofTheComputer(Throwable problem) {
        Throwable cause = problem;
        for (int depth = 0; cause != null && depth < MAX_DEPTH; depth++, cause = cause.getCause()) {
            String message = String.valueOf(cause.getMessage());
            if (cause instanceof IOException io && endsInOneOf(OF_THE_COMPUTER, io)) {
                return Optional.of(Text.cause(io));
            } else if (cause instanceof OutOfMemoryError
                    && OUTSIDE_THE_HEAP.stream().anyMatch(message::contains)) {
                return Optional.of(message);
            }
        }
        return Optional.empty();
    }

    /** The system's words come last, after any file name, and perhaps in brackets or with a full stop. */
    private static boolean endsInOneOf(List<String> reasons, IOException problem) {
        String message = String.valueOf(problem.getMessage()).replaceFirst("[.)\\s]+$", "");
        return reasons.stream().anyMatch(message::endsWith);
    }
}
