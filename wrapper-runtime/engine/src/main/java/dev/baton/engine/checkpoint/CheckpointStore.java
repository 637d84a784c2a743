package dev.baton.engine.checkpoint;

import dev.baton.Api;
import dev.baton.device.Fingerprint;
import dev.baton.engine.io.DamagedFileException;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.engine.io.Log;
import dev.baton.engine.io.Text;
import java.io.IOException;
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
            if (name.startsWith(PREFIX) && name.substring(PREFIX.length()).matches("\\d{" + DIGITS + "}")) {
                files.add(0, file);
            }
        }
        return files;
    }

    /** The API of the newest checkpoint whose header can be read. */
    public Optional<Api> lastApi() throws IOException {
        List<Path> files = files();
        for (Path file : files) {
            Optional<Header> header = Header.read(file, "checkpoint");
            if (header.isPresent()) {
                return header.get().device("device.").map(Fingerprint::api);
            }
        }
        return Optional.empty();
    }

    /** Does something with a checkpoint. It throws {@link DamagedFileException} if that turns out to be unusable. */
    public interface Use<T> {
        T apply(Path file, Checkpoint checkpoint) throws IOException;
    }

    /**
     * Uses the newest checkpoint that is not damaged. Damaged ones are deleted, because the outputs that they describe are about to be cut back.
     *
     * @throws IOException if one cannot be read, and so may be perfectly good
     */
    public <T> Optional<T> useNewest(Use<T> use, Log log) throws IOException {
        for (Path file : files()) {
            try (Checkpoint checkpoint = Checkpoint.open(file)) {
                return Optional.of(use.apply(file, checkpoint));
            } catch (DamagedFileException e) {
                log.line(file.getFileName() + " is damaged and is not used: " + Text.cause(e));
            }
            Durable.delete(file);
            Durable.syncDirectoryOf(file);
        }
        return Optional.empty();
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
            Durable.syncDirectoryOf(files.get(0));
        }
    }
}
