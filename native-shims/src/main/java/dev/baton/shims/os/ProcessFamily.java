package dev.baton.shims.os;

import java.io.IOException;
import java.util.List;

/** The processes that this one starts, and all their descendants. They die with this process. For one thread. */
public interface ProcessFamily extends ProcessSet, AutoCloseable {
    /**
     * Starts a process.
     *
     * @throws UnrunnableException if the fault is the command's; any other exception is this computer's, for now
     */
    Child start(Command command) throws IOException;

    /**
     * Pauses them; with a signal that they can catch, if that is asked for and the system has one. Returns whether some
     * were left running so that a handler can do its work. Calling it again a little later pauses those too.
     */
    boolean suspend(boolean catchable) throws IOException;

    void resume() throws IOException;

    /** User and system time of them all, living or not. It never decreases. */
    double cpuSeconds() throws IOException;

    /** Names for those that would survive this process's being killed, as of the last {@link #cpuSeconds()}. */
    List<String> strays();

    /** Kills the strays that an earlier process named, with their descendants. Returns how many there were. */
    int endStrays(List<String> names) throws IOException;

    /** Kills all that are still in their own process group or job object, which needs no resource and cannot fail. */
    @Override
    void close();
}
