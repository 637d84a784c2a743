package dev.baton;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;

/**
 * A result file. Each write replaces it whole, and is durable when it returns. A file that was there before the job
 * keeps its contents until the job has finished. A stopped job cannot write a result.
 */
public interface Output {
    /** Produces a file's contents. */
    @FunctionalInterface
    interface Contents {
        /** Writes everything to the stream, which Baton closes. */
        void writeTo(OutputStream stream) throws IOException;
    }

    /** Writes whatever the callback produces. */
    void write(Contents contents);

    /** Writes these bytes. */
    default void write(byte[] bytes) {
        write(stream -> stream.write(bytes));
    }

    /** Writes this text as UTF-8. */
    default void write(String text) {
        write(text.getBytes(UTF_8));
    }

    /** Writes the array's elements, little-endian. */
    default void write(DeviceArray<?> array) {
        write(array::writeTo);
    }
}
