package dev.baton.shims.os;

import java.io.IOException;

/** Starts the shims' own threads. */
public final class Threads {
    private Threads() {}

    /** Starts a daemon thread. A shortage of threads is reported as any other shortage is. */
    public static void start(String name, Runnable work) throws IOException {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        try {
            thread.start();
        } catch (OutOfMemoryError e) {
            throw new IOException("cannot start a thread: " + e.getMessage(), e);
        }
    }
}
