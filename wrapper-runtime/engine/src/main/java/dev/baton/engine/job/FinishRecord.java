package dev.baton.engine.job;

import dev.baton.Message;
import dev.baton.engine.client.Arguments;
import dev.baton.engine.client.JobInfo;
import dev.baton.engine.client.Outcome;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The record that a linked app's job has finished. Its staged results take effect once this is durable, and a later start only
 * completes that. With no client the record is then removed, so that the next run starts afresh.
 */
final class FinishRecord {
    private static final String KIND = "finished";

    private final Slot slot;
    private final JobInfo info;
    private final Path file;
    private final Path jobDirectory;
    private final String commandLine;

    FinishRecord(Slot slot, JobInfo info, Path jobDirectory, List<String> arguments) {
        this.slot = slot;
        this.info = info;
        this.jobDirectory = jobDirectory;
        file = slot.state(KIND);
        commandLine = Arguments.digest(arguments);
    }

    /** Records the finish, and puts the results in place. They must be durable already. */
    void write(Outcome.Finished finished) throws IOException {
        Header header = new Header()
                .put("workunit", info.initData().workunit())
                .put("result", info.result())
                .put("command line", commandLine);
        finished.message()
                .ifPresent(message -> header.put("message", message.text()).put("notice", message.notice()));
        Durable.directory(Durable.directoryOf(file));
        Durable.replace(file, header.encode(KIND));
        complete(!info.standalone());
    }

    /** How this job finished, if an earlier start got that far. */
    Optional<Outcome> earlier() throws IOException {
        Optional<Header> found = Header.read(file, KIND);
        if (found.isEmpty()) {
            return Optional.empty();
        }
        Header header = found.get();
        boolean sameJob = header.text("workunit").equals(info.initData().workunit())
                && (header.has("result")
                        ? header.text("result").equals(info.result())
                                && header.text("command line").equals(commandLine)
                        : !info.standalone());
        if (!sameJob && !info.standalone()) {
            // The slot was not emptied. Its links are now this job's, so nothing of the last may go through them.
            Durable.deleteTree(jobDirectory);
        }
        complete(sameJob && !info.standalone());
        Optional<Message> message = header.has("message")
                ? Optional.of(new Message(header.text("message"), Boolean.parseBoolean(header.text("notice"))))
                : Optional.empty();
        return sameJob ? Optional.of(new Outcome.Finished(message)) : Optional.empty();
    }

    private void complete(boolean keepRecord) throws IOException {
        Outputs.commit(slot, jobDirectory);
        if (!keepRecord) {
            Durable.deleteTree(jobDirectory);
            Durable.delete(file);
            Durable.syncDirectoryOf(file);
        }
    }
}
