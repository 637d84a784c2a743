package dev.baton.engine.checkpoint;

import dev.baton.device.RestartRule;
import dev.baton.engine.io.DamagedFileException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Header;
import dev.baton.rules.Host;
import dev.baton.rules.RecoveryRule;
import dev.baton.rules.Waits;
import dev.baton.rules.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleSupplier;

/** What the recovery rule needs from a job's directory besides its checkpoints: work that was set aside, and the waits for a GPU. */
public final class SavedWork {
    private static final String ASIDE = "aside-";
    private static final String WAITS = "waits";

    private final Path directory;
    private final DoubleSupplier elapsedSeconds;

    /** Another GPU's work: a directory with one checkpoint, and the results as they were. Without the checkpoint it is litter. */
    public record Aside(Path directory, Path checkpoint, Checkpoint.Label label) {}

    /** The elapsed time of the whole job stands in for that of a checkpoint which does not give its own. */
    public SavedWork(Path directory, DoubleSupplier elapsedSeconds) {
        this.directory = directory;
        this.elapsedSeconds = elapsedSeconds;
    }

    /** Decides how a start on this host goes on. */
    public RecoveryRule.Action decide(Optional<Checkpoint.Label> current, Optional<Aside> aside, Host host)
            throws IOException {
        Waits waits = Waits.decode(Header.read(directory.resolve(WAITS), WAITS)
                .orElseGet(Header::new)
                .text(WAITS));
        return RecoveryRule.decide(RecoveryRule.Situation.atStart(
                current.isPresent() ? work(current.get()) : Work.NONE,
                aside.isPresent() ? Optional.of(work(aside.get().label())) : Optional.empty(),
                host,
                waits));
    }

    public Work work(Checkpoint.Label label) {
        boolean untimed = label.running().isZero() && (label.step() > 0 || label.progress() > 0);
        return Work.checkpoint(
                label.origin().device(),
                label.deviceBound(),
                label.progress(),
                untimed ? Duration.ofSeconds((long) elapsedSeconds.getAsDouble()) : label.running());
    }

    /** The work set aside for this same job: that which fits the host, or else the furthest. A swap that was cut short can leave two. */
    public Optional<Aside> aside(RestartRule.Saved job, Host host) throws IOException {
        Aside best = null;
        for (Path folder : asideDirectories()) {
            Optional<Aside> found = read(folder);
            if (found.isPresent() && found.get().label().origin().identity().equals(job.identity())) {
                Work work = work(found.get().label());
                if (work.fits(host.gpu())) {
                    return found;
                }
                best = best == null || work.aheadOf(work(best.label())) ? found.get() : best;
            }
        }
        return Optional.ofNullable(best);
    }

    private static Optional<Aside> read(Path folder) throws IOException {
        List<Path> files = new CheckpointStore(folder).files();
        if (files.isEmpty()) {
            return Optional.empty();
        }
        try (Checkpoint checkpoint = Checkpoint.open(files.get(0))) {
            return Optional.of(new Aside(folder, files.get(0), checkpoint.label()));
        } catch (DamagedFileException e) {
            return Optional.empty();
        }
    }

    /** Makes an empty directory to set work aside in. */
    public Path newAsideDirectory() throws IOException {
        int number = 1;
        while (Disk.exists(directory.resolve(ASIDE + number))) {
            number++;
        }
        return Durable.directory(directory.resolve(ASIDE + number));
    }

    /** Deletes all the work that was set aside, but for these directories. */
    public void dropAsidesExcept(Collection<Path> kept) throws IOException {
        for (Path folder : asideDirectories()) {
            if (!kept.contains(folder)) {
                drop(folder);
            }
        }
    }

    /** The checkpoint goes first, so that it is never found with only some of its results. */
    public void drop(Path asideDirectory) throws IOException {
        new CheckpointStore(asideDirectory).clear();
        Durable.deleteTree(asideDirectory);
    }

    public void recordWaits(Waits waits) throws IOException {
        Durable.replace(
                directory.resolve(WAITS),
                new Header().put(WAITS, waits.encode()).encode(WAITS));
    }

    public void forgetWaits() throws IOException {
        Files.deleteIfExists(directory.resolve(WAITS));
    }

    private List<Path> asideDirectories() throws IOException {
        List<Path> folders = Durable.list(directory);
        folders.removeIf(folder -> !String.valueOf(folder.getFileName()).startsWith(ASIDE));
        return folders;
    }
}
