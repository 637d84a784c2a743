package dev.baton.wrapper.run;

import dev.baton.device.CommandLineParts;
import dev.baton.engine.client.LaunchGuard;
import dev.baton.engine.client.Session;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Release;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The entry point of {@code baton-wrapper}. */
public final class WrapperMain {
    private WrapperMain() {}

    public static void main(String[] args) throws IOException {
        // The longest part of a start, so it begins before anything else.
        Platform.loadInBackground();
        List<String> arguments = List.of(args);
        List<String> own = CommandLineParts.of(arguments).own();
        Slot slot = Slot.current();
        if (own.equals(List.of("--version")) || own.equals(List.of("-v")) || own.equals(List.of("--help"))) {
            LaunchGuard.withdraw(slot, Log.standard(Optional.empty()));
            System.out.println(
                    "baton-wrapper " + Release.VERSION + (own.contains("--help") ? "\n" + WrapperOptions.USAGE : ""));
            return;
        }
        Log log = Log.standard(Optional.of(slot.file(Slot.LOG)));
        try {
            JobFile jobFile = new JobFile(slot);
            Session session = Session.open(slot, arguments, log, jobFile);
            log.line("wrapper " + Release.VERSION + " starting"
                    + (session.info().standalone() ? ", with no client" : ""));
            session.exit().now(JobRun.run(session, jobFile, false));
        } catch (Session.NotStarted e) {
            System.exit(e.status);
        }
    }
}
