package dev.baton.runtime.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.engine.checkpoint.Checkpoint;
import dev.baton.engine.checkpoint.CheckpointStore;
import dev.baton.engine.io.Durable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Cuts the power under jobs, or kills them, at random moments. Every result must be right, and no job may lose work that it had saved.
 * {@code -Dbaton.cuts} and {@code -Dbaton.kills} give how many of each there are for each kind of job, and {@code -Dbaton.seed} the moments.
 */
class PowerCutIT {
    /** So many interruptions of each job go by the clock, to hit its first unpacking. */
    private static final int EARLY = 2;

    private static final int COUNTS = 8;
    private static final int KERNEL_STEPS = 1000;
    private static final int APP_STEPS = 400;

    private final Random random = new Random(Long.getLong("baton.seed", 1));
    private final Map<String, Integer> counts = new TreeMap<>();

    @TempDir
    Path directory;

    private Path trace;
    private boolean linked;

    @ParameterizedTest
    @CsvSource({"a mixed job, cuts", "a linked app, cuts", "a mixed job, kills", "a linked app, kills"})
    void noResultIsWrongAndNoSavedWorkIsLost(String job, String how) throws IOException {
        boolean cuts = how.equals("cuts");
        assumeTrue(!cuts || DiskImage.available(), "cutting the power needs root, loop devices and mkfs.ext4");
        linked = job.equals("a linked app");
        trace = directory.resolve("trace");
        try (DiskImage disk = cuts ? new DiskImage(directory) : null) {
            for (int left = Integer.getInteger("baton." + how, 4); left > 0; ) {
                left -= runJob((cuts ? disk.root() : directory).resolve("data"), Optional.ofNullable(disk), left);
            }
        }
        System.out.println("power cuts and kills: " + job + ", " + how + ": " + counts);
    }

    /** Runs one job to its end, and returns how often it was interrupted. */
    private int runJob(Path data, Optional<DiskImage> disk, int most) throws IOException {
        Durable.deleteTree(data);
        Files.writeString(trace, "");
        var files = new Workunit(
                Files.createDirectories(data.resolve("slots/0")),
                Files.createDirectories(data.resolve("projects/test")));
        ProcessBuilder start = install(files);
        Path state = files.slot().resolve(linked ? "baton_state/app" : "baton_state/task-3");
        double saved = 0;
        int interruptions = 0;
        for (boolean finished = false; !finished; ) {
            Files.deleteIfExists(files.slot().resolve("boinc_temporary_exit"));
            String before = savedWork(state);
            Process process = start.start();
            boolean interrupt = interruptions < most;
            if (interrupt && interruptions >= EARLY && random.nextInt(3) > 0) {
                // Going by the job and not by the clock reaches every stage, however slow the computer is.
                while (process.isAlive() && savedWork(state).equals(before)) {
                    LockSupport.parkNanos(10_000_000);
                }
                finished = awaitExit(process, random.nextInt(120));
            } else {
                finished = awaitExit(process, interrupt ? random.nextInt(1500) : 300_000);
            }
            String log = Files.readString(files.slot().resolve("stderr.txt"), StandardCharsets.ISO_8859_1);
            assertThat(finished || interrupt).as("the job ends%n%s", log).isTrue();
            assertThat(!finished
                            || (process.exitValue() == 0
                                    && Files.exists(files.slot().resolve("boinc_finish_called"))))
                    .as("the job succeeds%n%s", log)
                    .isTrue();
            if (interrupt && (!finished || disk.isPresent())) {
                // A cut also comes just after the end, when the client has yet to upload the results.
                count(finished ? "after the end" : stage(files, state));
                saved = Math.max(saved, surelySaved(state));
                interrupt(process, disk);
                interruptions++;
                boolean stateNeeded =
                        !finished && (linked || !Files.exists(files.slot().resolve("zero.dat")));
                assertThat(stateNeeded ? newest(state) : 1)
                        .as("the saved progress%n%s", log)
                        .isGreaterThanOrEqualTo(saved);
            }
        }
        check(files, interruptions);
        return interruptions;
    }

    /** A text that changes whenever a task has made a step or a checkpoint. */
    private String savedWork(Path state) throws IOException {
        return Files.size(trace) + " " + new CheckpointStore(state).files();
    }

    private static boolean awaitExit(Process process, long millis) {
        return process.onExit()
                .thenApply(ended -> true)
                .completeOnTimeout(false, millis, TimeUnit.MILLISECONDS)
                .join();
    }

    private static void interrupt(Process process, Optional<DiskImage> disk) throws IOException {
        List<ProcessHandle> others = disk.isPresent() ? process.descendants().toList() : List.of();
        if (disk.isPresent()) {
            disk.get().cutPower();
        }
        process.destroyForcibly().onExit().join();
        others.forEach(ProcessHandle::destroyForcibly);
        if (disk.isPresent()) {
            disk.get().reboot();
        }
    }

    /** Sets the job up as a client would. The stand-in client would keep a file of the image mapped, so that it could not be mounted again. */
    private ProcessBuilder install(Workunit files) throws IOException {
        Path program = Programs.WRAPPER;
        if (linked) {
            files.setUpLinked();
            for (Path file : Programs.appFiles()) {
                Durable.copyTree(file, files.project().resolve(file.getFileName()));
            }
            program = files.project().resolve(Programs.app().getFileName());
        } else {
            files.setUpMixed(COUNTS, 0.1, KERNEL_STEPS, 400_000);
        }
        Files.createSymbolicLink(
                files.slot().resolve("boinc_mmap_file"),
                Files.write(directory.resolve("shared memory"), new byte[8192]));
        Files.writeString(files.slot().resolve("init_data.xml"), """
                <app_init_data><shm_key>-1</shm_key><client_pid>%d</client_pid><project_dir>%s</project_dir><wu_name>job</wu_name>
                <checkpoint_period>0.1</checkpoint_period><no_priority_change>1</no_priority_change></app_init_data>
                """.formatted(
                        ProcessHandle.current().pid(), files.project()));
        Programs.run("sync", "-f", files.slot());
        var start = new ProcessBuilder(program.toString())
                .directory(files.slot().toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.appendTo(
                        files.slot().resolve("stderr.txt").toFile()));
        start.environment()
                .putAll(Map.of(
                        "TRACE",
                        trace.toString(),
                        "STEPS",
                        String.valueOf(APP_STEPS),
                        "STEP_NANOS",
                        "4000000",
                        "SILENT",
                        "1",
                        "POCL_DEVICES",
                        "basic",
                        "OCL_ICD_VENDORS",
                        "pocl.icd",
                        "POCL_CACHE_DIR",
                        Programs.DRIVER_CACHE.toString()));
        return start;
    }

    private String stage(Workunit files, Path state) throws IOException {
        if (!new CheckpointStore(state).files().isEmpty()) {
            return "with a checkpoint";
        }
        boolean unpacking = Durable.list(files.project()).stream()
                .anyMatch(file -> file.getFileName().toString().contains(".part"));
        return unpacking ? "while unpacking" : Files.size(trace) > 0 ? "after the first task" : "before any saved work";
    }

    /** The progress of the newest checkpoint that is known to be durable: one before the last but one goes only when the last is. */
    private static double surelySaved(Path state) throws IOException {
        List<Path> files = new CheckpointStore(state).files();
        boolean lastIsDurable = files.size() == 2 && !files.get(1).toString().endsWith("0000000001");
        try (Checkpoint checkpoint = files.size() < 2 ? null : Checkpoint.open(files.get(lastIsDurable ? 0 : 1))) {
            return checkpoint == null ? 0 : checkpoint.label().progress();
        } catch (NoSuchFileException replacedMeanwhile) {
            return 0;
        }
    }

    private static double newest(Path state) throws IOException {
        List<Path> files = new CheckpointStore(state).files();
        try (Checkpoint checkpoint = files.isEmpty() ? null : Checkpoint.open(files.get(0))) {
            if (checkpoint == null) {
                return 0;
            }
            checkpoint.verify();
            return checkpoint.label().progress();
        }
    }

    private void check(Workunit files, int interruptions) throws IOException {
        if (linked) {
            files.checkLinked(APP_STEPS, "any device");
        } else {
            files.checkMixed(COUNTS, KERNEL_STEPS);
            // A step may be done again, but never one before the last that was done.
            assertThat(Files.readAllLines(trace).stream().map(Integer::parseInt).toList())
                    .isSorted()
                    .hasSizeLessThanOrEqualTo(1 + COUNTS + interruptions);
        }
        count("jobs, all right");
    }

    private void count(String what) {
        counts.merge(what, 1, Integer::sum);
    }
}
