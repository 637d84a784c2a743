package dev.baton.engine.job;

import dev.baton.engine.client.Control;
import dev.baton.engine.client.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** A linked app's side of {@code baton run --jar}, which starts it and reads its standard error. */
public final class RunCommandLink {
    /** The system property that the command sets: to {@link #AGAIN}, or else to any text. */
    public static final String PROPERTY = "baton.run";

    /** Saved work is dropped. */
    public static final String AGAIN = "again";

    /** What comes before the fraction done and the seconds run, which end a line. */
    public static final String PROGRESS = "\u0001baton progress ";

    private RunCommandLink() {}

    /** {@code directory} has the job's state. */
    static void attach(Session session, Path directory) {
        String mode = System.getProperty(PROPERTY);
        if (mode == null) {
            return;
        } else if (mode.equals(AGAIN)) {
            try {
                EngineJob.discard(session, directory);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        session.timers().onTick(() -> {
            System.err.println(PROGRESS + session.accounts().fraction() + " "
                    + session.accounts().running());
            if (System.err.checkError()) {
                // The command has been killed, and nobody would know that the app still runs.
                session.control().requestStop(Control.Stop.SIGNAL);
            }
        });
    }
}
