package dev.baton.engine.checkpoint;

import java.io.IOException;

/** One named part of a job's state. */
public interface Section {
    /** Its name, kind and size. A checkpoint is used only if all its sections' shapes match. */
    String shape();

    /** How many bytes it captures, where that is known beforehand. */
    default long expectedBytes() {
        return 0;
    }

    /** Copies the state aside. The job waits for this. */
    void capture(Staging staging) throws IOException;

    /** Makes durable whatever else the captured bytes refer to. It runs on the writer's thread. */
    default void sync() throws IOException {}

    /** Whether it holds nothing yet, so that it can take bytes before their checksum is known. */
    default boolean blank() {
        return false;
    }

    /** Looks at saved bytes without taking them, and throws if they cannot be used. */
    default void inspect(Payload payload) throws IOException {}

    /** Replaces the state. */
    void load(Payload payload) throws IOException;

    /** Makes a section blank again, after it took bytes that turned out to be damaged. */
    default void forget() {}

    /** Sets the section up for a start with no checkpoint. */
    default void startFresh() throws IOException {}
}
