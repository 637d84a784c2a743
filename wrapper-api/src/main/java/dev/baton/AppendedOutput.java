package dev.baton;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A result file that grows with the work. A restart cuts it back to the checkpoint, so each row is there once. */
public interface AppendedOutput {
    /** Adds these bytes. */
    void append(byte[] bytes);

    /** Adds this text as UTF-8. */
    default void append(String text) {
        append(text.getBytes(UTF_8));
    }
}
