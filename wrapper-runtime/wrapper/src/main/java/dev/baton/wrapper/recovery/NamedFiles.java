package dev.baton.wrapper.recovery;

import dev.baton.Source;
import dev.baton.engine.cache.FlatSource;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.ProcessSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The files that {@code job.xml} names, by their names in a snapshot. */
final class NamedFiles {
    /** Stands for the reader of a file that is read before any task, or by none. */
    static final int BEFORE_ANY_TASK = -1;

    static final int NO_TASK = Integer.MAX_VALUE;

    private final Slot slot;
    private final SlotScanner scanner;
    private final Map<Path, Integer> firstReaders = new HashMap<>();
    private final Set<Path> written = new HashSet<>();
    private final Set<Path> programsOwn = new HashSet<>();
    private int firstProgram = NO_TASK;

    NamedFiles(Slot slot, SlotScanner scanner, JobSpec job) throws IOException {
        this.slot = slot;
        this.scanner = scanner;
        for (String zip : job.unzip()) {
            read(zip, BEFORE_ANY_TASK);
        }
        for (ProcessSpec daemon : job.daemons()) {
            add(daemon, BEFORE_ANY_TASK);
        }
        for (int i = 0; i < job.tasks().size(); i++) {
            if (job.tasks().get(i) instanceof ProcessSpec task) {
                add(task, i);
            } else if (job.tasks().get(i) instanceof KernelSpec task) {
                add(task, i);
            }
        }
        if (job.zip().isPresent()) {
            write(job.zip().get().name(), written);
        }
        written.addAll(programsOwn);
    }

    private void add(ProcessSpec task, int index) throws IOException {
        firstProgram = Math.min(firstProgram, index);
        read(task.application(), index);
        // Any program may read any input, whichever task names it.
        read(task.stdin(), firstProgram);
        for (String name : List.of(task.checkpointFile(), task.fractionFile(), task.stdout(), task.stderr())) {
            write(name, programsOwn);
        }
    }

    private void add(KernelSpec task, int index) throws IOException {
        Set<String> sources = new HashSet<>(task.sources());
        for (KernelSpec.Program program : task.programs()) {
            for (String name : program.sources()) {
                if (Disk.exists(slot.resolve(name))) {
                    // Flattening the source looks up each file that it includes.
                    FlatSource.of(Source.files(name, include -> {
                                sources.add(include);
                                return slot.resolve(include);
                            })
                            .options(program.options().text()));
                }
            }
        }
        for (String name : sources) {
            read(name, index);
        }
        for (KernelSpec.Buffer buffer : task.buffers()) {
            read(buffer.input(), Math.min(index, firstProgram));
        }
        for (String name : task.outputs()) {
            write(name, written);
        }
    }

    private void read(String name, int task) throws IOException {
        if (!name.isEmpty()) {
            firstReaders.merge(scanner.key(name), task, Math::min);
        }
    }

    private void write(String name, Set<Path> into) throws IOException {
        if (!name.isEmpty()) {
            into.add(scanner.key(name));
        }
    }

    /** The programs, the sources with their include files, and the inputs. */
    Set<Path> inputs() {
        return firstReaders.keySet();
    }

    /** The index of the first task that may read a file. Any program may read one that is not named. */
    int firstReader(Path name) {
        return firstReaders.getOrDefault(name, firstProgram);
    }

    /** The results, and the programs' checkpoint, progress, stdout and stderr files. */
    Set<Path> outputs() {
        return written;
    }

    /** The programs' checkpoint, progress, stdout and stderr files. */
    Set<Path> programsOwn() {
        return programsOwn;
    }

    /** Whether the job may write a file. A program may write any, and a kernel task only its results. */
    boolean mayWrite(Path name) {
        return firstProgram != NO_TASK || written.contains(name);
    }

    /** Whether the job replaces a file without reading it. */
    boolean onlyReplaced(Path name) {
        return written.contains(name) && !programsOwn.contains(name) && !firstReaders.containsKey(name);
    }
}
