package dev.baton.wrapper.recovery;

import dev.baton.engine.client.Slot;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.jobxml.ProcessSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What a user has changed in the job's folder since its last run with no client. A run lists the files as it leaves
 * them, so whatever differs at the next start is the user's doing. After a kill there is no list, and only a file that
 * no task can have changed counts.
 */
final class FolderEdits {
    /** Tells a folder that was copied, in which every file has a new time. */
    private static final Path WITNESS = Path.of(Slot.STATE, SnapshotStore.baseline(0));

    private static final Path JOB_XML = Path.of("job.xml");

    private final JobSpec job;
    private final JobFiles files;
    private final SlotScanner scanner;
    private final JobRecord record;
    private final Optional<Snapshot> first;
    private final NamedFiles named;

    /** The user's files that have changed, as they are now. */
    private final Map<Path, FileState> edits = new TreeMap<>();

    /** Files that were there before the job, and that the job and the user may both have changed. */
    private final Map<Path, FileState> doubtful = new TreeMap<>();

    private int firstAffected = NamedFiles.NO_TASK;
    private String cause = "";

    /** {@code storedAt} is when the record was last stored, in the file system's nanoseconds. */
    FolderEdits(JobSpec job, JobFiles files, NamedFiles named, JobRecord record, long storedAt) throws IOException {
        this.job = job;
        this.files = files;
        this.record = record;
        scanner = files.scanner();
        first = files.store().read(SnapshotStore.baseline(0));
        this.named = named;
        Optional<Snapshot> left = record.identity().left().isEmpty()
                ? Optional.empty()
                : files.store().read(SnapshotStore.LEFT);
        if (left.isPresent() && first.isPresent()) {
            FileState witness = Objects.requireNonNullElse(left.get().files().remove(WITNESS), FileState.ABSENT);
            compare(left.get(), first.get(), !witness.matches(scanner.state(WITNESS)));
        } else if (record.restoring().isEmpty()) {
            findNewerThan(storedAt);
            if (first.isPresent() && job.processes().isEmpty()) {
                compare(scanner.scan(first.get()), first.get(), false);
            }
        }
        edits.put(JOB_XML, scanner.state(JOB_XML));
    }

    /** Lists the files as this run leaves them, with the programs and inputs that lie outside the folder. */
    static void listLeft(JobFiles files, NamedFiles named) throws IOException {
        SlotScanner scanner = files.scanner();
        Snapshot left =
                scanner.scan(files.store().read(SnapshotStore.baseline(0)).orElse(new Snapshot()));
        for (Path name : named.inputs()) {
            if (Snapshot.isOutside(name)) {
                scanner.add(name, left);
            }
        }
        scanner.add(WITNESS, left);
        files.store().write(SnapshotStore.LEFT, left);
    }

    private void compare(Snapshot left, Snapshot before, boolean copied) throws IOException {
        Snapshot now = scanner.scan(left);
        Set<Path> names = new TreeSet<>(left.files().keySet());
        names.addAll(now.files().keySet());
        names.addAll(before.files().keySet());
        for (Path name : names) {
            // A change that the job cannot have made is the user's, even if it came while the job ran.
            FileState was = named.mayWrite(name) || Snapshot.isOutside(name) ? left.get(name) : before.get(name);
            FileState is = now.get(name);
            FileState original = before.get(name);
            boolean input = named.inputs().contains(name);
            // The baseline may already have taken this edit, in a start that was cut short.
            boolean untouched = original.matches(was)
                    || (is.kind() == FileState.Kind.FILE && original.matches(is))
                    || (input && Snapshot.isOutside(name));
            if (was.matches(is) || name.equals(JOB_XML)) {
                continue;
            }
            if (copied && was.kind() == is.kind() && was.size() == is.size() && !was.hasCopy()) {
                // Nothing shows an edit but the time, which the copying changed.
                edits.putAll(untouched ? Map.of(name, is.from(was.origin())) : Map.of());
            } else if (untouched || (input && original.kind() != FileState.Kind.ABSENT)) {
                boolean read = input || (was.kind() != FileState.Kind.ABSENT && is.kind() != FileState.Kind.ABSENT);
                note(name, was, is, read);
            } else if (original.kind() != FileState.Kind.ABSENT) {
                doubtful.put(name, is);
            } else if (is.kind() == FileState.Kind.ABSENT && finished() && !isOutputZip(name)) {
                affects(NamedFiles.BEFORE_ANY_TASK, "the result " + name + " has been deleted");
            }
        }
    }

    private void findNewerThan(long storedAt) throws IOException {
        boolean programWasRunning =
                !job.daemons().isEmpty() || (!finished() && job.tasks().get(record.tasksDone()) instanceof ProcessSpec);
        Snapshot before = first.orElse(new Snapshot());
        Set<Path> names = new TreeSet<>(before.files().keySet());
        names.addAll(named.inputs());
        for (Path name : names) {
            FileState was = before.get(name);
            FileState is = scanner.state(name);
            boolean input = named.inputs().contains(name);
            // An unfinished job of the first release has no baseline, and its folder may just have been copied.
            boolean existed = was.kind() == FileState.Kind.FILE
                    || (first.isPresent() ? input && Snapshot.isOutside(name) : finished());
            if (!existed || is.kind() != FileState.Kind.FILE || is.modified() <= storedAt || name.equals(JOB_XML)) {
                continue;
            }
            if (input || !programWasRunning) {
                note(name, was, is, true);
            } else {
                doubtful.put(name, is);
            }
        }
    }

    /** Notes a change to one of the user's own files. {@code read} is whether a task may have used the old one. */
    private void note(Path name, FileState was, FileState is, boolean read) throws IOException {
        boolean same = files.hasBytesOf(name, was, is);
        edits.put(name, same ? is.from(was.origin()) : is);
        if (read && !same) {
            affects(named.firstReader(name), name + " has changed");
        }
    }

    private void affects(int task, String why) {
        if (task < firstAffected) {
            firstAffected = task;
            cause = why;
        }
    }

    private boolean finished() {
        return record.tasksDone() >= job.tasks().size();
    }

    private boolean isOutputZip(Path name) throws IOException {
        return job.zip().isPresent() && scanner.key(job.zip().get().name()).equals(name);
    }

    /** The first task whose work the edits have made stale: -1 for the whole job, and more than any if none. */
    int firstAffected() {
        return firstAffected;
    }

    /** The edit that made it so, in words. */
    String cause() {
        return cause;
    }

    /** The files that were there before the job and have changed, if it is not clear by whom. */
    Map<Path, FileState> doubtful() {
        return doubtful;
    }

    /** Writes the edits into a snapshot, so that restoring it leaves them alone. Returns whether that changed it. */
    boolean applyTo(Snapshot snapshot) {
        boolean changed = false;
        for (Map.Entry<Path, FileState> edit : edits.entrySet()) {
            FileState was = snapshot.get(edit.getKey());
            // What was unzipped is unzipped again, and a program outside the folder is never put back.
            if (!was.matches(edit.getValue())
                    && !was.comesFrom(FileState.ZIP)
                    && (!Snapshot.isOutside(edit.getKey()) || snapshot.files().containsKey(edit.getKey()))) {
                snapshot.files().put(edit.getKey(), edit.getValue());
                changed = true;
            }
        }
        return changed;
    }
}
