package dev.baton.engine.checkpoint;

import dev.baton.Api;
import dev.baton.device.Fingerprint;
import dev.baton.device.RestartRule;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The two newest checkpoints of one piece of work, as numbered files in a directory. */
public final class CheckpointStore {
    private static final String PREFIX = "checkpoint-";
    private static final int DIGITS = 10;

    private final Path directory;

    public CheckpointStore(Path directory) {
        this.directory = directory;
    }

    /** The files, newest first. */
    public List<Path> files() throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path file : Durable.list(directory)) {
            String name = String.valueOf(file.getFileName());
            if (name.startsWith(PREFIX) && name.length() == PREFIX.length() + DIGITS) {
                files.add(0, file);
            }
        }
        return files;
    }

    /** The API of the newest checkpoint whose header can be read. */
    public Optional<Api> lastApi() {
        try {
            List<Path> files = files();
            for (Path file : files) {
                Optional<Header> header = Header.read(file, "checkpoint");
                if (header.isPresent()) {
                    return header.get().device("device.").map(Fingerprint::api);
                }
            }
            return Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /**
     * Applies the restart rule: loads the newest usable checkpoint and logs the decision. Those that it passes over are
     * deleted, because the outputs that they describe are about to be cut back.
     */
    public Optional<Checkpoint.Label> restore(
            RestartRule.Saved now, boolean deviceBound, List<Section> sections, Log log, String occasion)
            throws IOException {
        List<Path> files = files();
        Checkpoint.Label newest = null;
        for (Path file : files) {
            try (Checkpoint checkpoint = Checkpoint.open(file)) {
                Checkpoint.Label label = checkpoint.label();
                newest = newest == null ? label : newest;
                RestartRule.Decision decision = RestartRule.decide(label.origin(), now, deviceBound);
                String move = occasion + ": " + name(label.origin()) + " -> " + name(now) + ": " + decision.reason();
                if (decision.action() == RestartRule.Action.START_OVER) {
                    log.line(move + "; starting over, " + lost(newest.step(), newest.progress()));
                    clear();
                    return Optional.empty();
                }
                checkpoint.loadInto(sections);
                String action =
                        decision.action() == RestartRule.Action.RECOMPILE ? "recompiling and resuming" : "resuming";
                String place = label.step() > 0 ? "step " + label.step() : Text.fixed(100 * label.progress(), 1) + "%";
                boolean unknown = !file.equals(files.get(0)) && newest.equals(label);
                log.line(move + "; " + action + " at " + place + ", "
                        + (unknown
                                ? "one checkpoint lost"
                                : lost(newest.step() - label.step(), newest.progress() - label.progress())));
                return Optional.of(label);
            } catch (IOException e) {
                if (e instanceof FileSystemException && !(e instanceof NoSuchFileException)) {
                    // A file that cannot be opened now may be perfectly good.
                    throw e;
                }
                log.line(file.getFileName() + " is damaged and is not used: " + Text.cause(e));
            }
            Durable.delete(file);
        }
        if (!files.isEmpty()) {
            log.line(occasion + ": no checkpoint is intact; starting over on " + name(now) + ", all saved work lost");
        }
        clear();
        return Optional.empty();
    }

    private static String name(RestartRule.Saved start) {
        return start.device().map(Fingerprint::toString).orElse("the CPU");
    }

    private static String lost(long steps, double fraction) {
        if (steps <= 0 && fraction <= 0) {
            return "no saved work lost";
        }
        return (steps > 0 ? steps + " steps" : Text.fixed(100 * fraction, 1) + "% of the work") + " lost";
    }

    /** Adds a checkpoint. Only once it is durable does the one before the previous go. */
    void add(Durable.Writer contents) throws IOException {
        Durable.directory(directory);
        List<Path> older = files();
        long number = older.isEmpty()
                ? 1
                : 1 + Long.parseLong(String.valueOf(older.get(0).getFileName()).substring(PREFIX.length()));
        String digits = "0".repeat(DIGITS) + number;
        Durable.replace(directory.resolve(PREFIX + digits.substring(digits.length() - DIGITS)), contents);
        for (Path file : Durable.list(directory)) {
            boolean stale = older.indexOf(file) > 0 || file.toString().endsWith(".baton-tmp");
            if (stale) {
                // One that cannot go now goes after the next save.
                file.toFile().delete();
            }
        }
    }

    /** Deletes every checkpoint, durably, so that none can come back beside newer outputs. */
    public void clear() throws IOException {
        List<Path> files = files();
        for (Path file : files) {
            Durable.delete(file);
        }
        if (!files.isEmpty()) {
            Platform.current().syncDirectory(directory);
        }
    }
}
