package dev.baton.engine.client;

import dev.baton.engine.io.Durable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** Messages that wait in a directory, one to a numbered file, so that they outlast the process. */
final class MessageFolder {
    private static final String NUMBER = "\\d{12}";

    private final Path directory;
    private final Deque<Path> waiting = new ArrayDeque<>();
    private long last;

    /** Finds the messages that earlier starts left. */
    MessageFolder(Path directory) throws IOException {
        this.directory = directory;
        for (Path file : Durable.list(directory)) {
            String name = String.valueOf(file.getFileName());
            if (name.matches(NUMBER)) {
                waiting.add(file);
                last = Long.parseLong(name);
            }
        }
    }

    /** Adds a message, which is durable when this returns. */
    void add(byte[] message) throws IOException {
        Path file = Durable.directory(directory)
                .resolve(String.valueOf(1_000_000_000_000L + ++last).substring(1));
        Durable.replace(file, message);
        waiting.add(file);
    }

    /** The file of the oldest message that has not been passed yet. */
    Optional<Path> first() {
        return Optional.ofNullable(waiting.peek());
    }

    /** Goes on to the next message. The first one's file is the caller's to move or delete. */
    void pass() {
        waiting.remove();
    }

    int size() {
        return waiting.size();
    }
}
