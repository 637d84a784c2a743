package dev.baton.engine.io;

/** Starts Baton's own threads, none of which keeps a JVM alive. */
public final class Threads {
    private Threads() {}

    /**
     * Starts a thread.
     *
     * @throws OutOfMemoryError if the system has no thread to spare
     */
    public static void start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
    }
}
