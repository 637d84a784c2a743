package dev.baton.engine.client;

import dev.baton.BatonException;
import dev.baton.Message;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.InvalidPathException;
import java.time.Duration;
import java.util.Optional;

/** How one start of a job ended. */
public sealed interface Outcome {
    /** BOINC's exit status for a task that the wrapper ran and that failed. */
    int CHILD_FAILED = 195;

    /** BOINC's exit status for a job that could not begin. */
    int BAD_START = 206;

    /** All the work is done, and its outputs are durable. */
    record Finished(Optional<Message> message) implements Outcome {
        public Finished() {
            this(Optional.empty());
        }
    }

    /** The job cannot succeed. */
    record Failed(int status, Message message) implements Outcome {
        public Failed(int status, String cause) {
            this(status, Message.of(cause));
        }

        /** Baton's own errors and those of files name their cause. Anything else needs its stack trace. */
        static Failed of(int status, Throwable problem) {
            if (problem instanceof BatonException || problem instanceof InvalidPathException) {
                return new Failed(status, String.valueOf(problem.getMessage()));
            }
            StringWriter trace = new StringWriter();
            problem.printStackTrace(new PrintWriter(trace));
            return new Failed(status, trace.toString());
        }
    }

    /** The job was told to stop. */
    record Stopped(Control.Stop cause) implements Outcome {}

    /** The job cannot go on now, and wants to be started again later. */
    record Postponed(Duration delay, Message reason) implements Outcome {}
}
