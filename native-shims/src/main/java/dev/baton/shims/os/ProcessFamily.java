package dev.baton.shims.os;

import java.io.IOException;
import java.util.List;

/** The processes that this one starts, and all their descendants. They die with this process. For one thread. */
public interface ProcessFamily extends ProcessSet, AutoCloseable {
    Child start(Command command) throws IOException;

    /** Pauses them all; with a signal that they can catch, if that is asked for and the system has one. */
    void suspend(boolean catchable);

    void resume();

    /** User and system time of them all, living or not. It never decreases. */
    double cpuSeconds();

    /** Names for those that would survive this process's being killed, as of the last {@link #cpuSeconds()}. */
    List<String> strays();

    /** Kills the strays that an earlier process named, with their descendants. Returns how many there were. */
    int endStrays(List<String> names);

    /** Kills them all. */
    @Override
    void close();
}
