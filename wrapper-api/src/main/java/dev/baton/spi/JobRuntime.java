package dev.baton.spi;

import dev.baton.Baton;
import dev.baton.Job;
import java.util.List;

/** The engine behind {@link Baton}, found with {@link java.util.ServiceLoader}. */
public interface JobRuntime {
    /** Runs the app to its outcome, tells the client, and ends the JVM. */
    void run(List<String> arguments, Baton.App app);

    /** Opens the job in the current directory. */
    Job open(List<String> arguments);
}
