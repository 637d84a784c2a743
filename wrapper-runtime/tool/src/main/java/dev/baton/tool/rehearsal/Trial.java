package dev.baton.tool.rehearsal;

import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Disk;
import dev.baton.shims.os.Platform;
import dev.baton.testkit.Exit.Verdict;
import dev.baton.testkit.Place;
import dev.baton.testkit.Report;
import dev.baton.testkit.StandInClient;
import dev.baton.wrapper.jobxml.JobReader;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.ProcessSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** One run of a job from start to finish, watched for what it uses and for what each interruption costs it. */
final class Trial implements AutoCloseable {
    private static final long SAMPLE_NANOS = 200_000_000;
    private static final double LEAST_WORK_SECONDS = 2;
    private static final long SUSPENSION_NANOS = 500_000_000;

    private static final Pattern DEVICE_MEMORY = Pattern.compile("device memory: (\\d{1,18}) bytes");
    private static final Pattern COMPILED = Pattern.compile("(?i)(?<!\\.cu|\\.ptx): compiled in \\d+ ms");

    /** A way to stop a job. */
    enum Stop {
        QUIT("quit"),
        KILL("kill"),
        /** What every process gets when the computer shuts down. */
        TERM("TERM");

        private final String label;

        Stop(String label) {
            this.label = label;
        }

        @Override
        public String toString() {
            return label;
        }
    }

    final StandInClient client;
    final Results results;
    private final Platform platform;
    private final Clock clock;

    /** The last has no reports or log until the next interruption, or the end. */
    private final List<Interruption> interruptions = new ArrayList<>();

    private int logAtInterruption;
    private long lastLook;
    private long lastSample;
    private double checkpointCpu;
    private double seconds;
    private double checkpointAt;
    private double firstReportAt;
    private double beforeWorkSeconds;
    private double beforeWorkCpu;
    private long memory;
    private long disk;

    Trial(Workunit workunit, Path directory, Platform platform, Clock clock) throws IOException {
        this.platform = platform;
        this.clock = clock;
        client = workunit.install(directory).patience(Duration.ofDays(30));
        // At the lowest priority, the times would show how busy this computer is.
        client.set("no_priority_change", 1);
        // The runs share it, so that only the first waits for the compiler.
        client.environment("POCL_CACHE_DIR", directory.resolveSibling("pocl").toString());
        results = new Results(workunit, new Slot(client.slot()));
        lastSample = clock.nanos() - SAMPLE_NANOS;
    }

    void start(Place place) throws IOException {
        client.moveTo(place).start();
        lastLook = clock.nanos();
        checkpointAt = seconds;
        firstReportAt = Double.POSITIVE_INFINITY;
    }

    /** Lets it run until the condition holds. Returns false if it ended first. */
    boolean runUntil(BooleanSupplier condition) {
        client.await("its next step", () -> {
            look();
            return !client.running() || condition.getAsBoolean();
        });
        return client.running();
    }

    void suspendBriefly() {
        client.suspend();
        platform.sleep(SUSPENSION_NANOS);
        client.resume();
        lastLook = clock.nanos();
    }

    /** The ways that this system has. */
    List<Stop> stops() {
        return client.process().supportsNormalTermination() ? List.of(Stop.values()) : List.of(Stop.QUIT, Stop.KILL);
    }

    Verdict stop(Stop how) {
        switch (how) {
            case QUIT -> client.quit();
            case KILL -> client.kill();
            case TERM -> client.process().destroy();
        }
        Verdict verdict = client.awaitExit().verdict();
        look();
        return verdict;
    }

    /** Notes that the start which has just ended was cut short. */
    void recordInterruption() {
        completeLatest();
        interruptions.add(
                new Interruption(client.report().fraction(), seconds - checkpointAt, checkpointCpu > 0, List.of(), ""));
        logAtInterruption = client.log().length();
    }

    List<Interruption> interruptions() {
        completeLatest();
        return List.copyOf(interruptions);
    }

    private void completeLatest() {
        if (!interruptions.isEmpty()) {
            Interruption latest = interruptions.remove(interruptions.size() - 1);
            String log = client.log();
            interruptions.add(new Interruption(
                    latest.progress(),
                    latest.unsavedSeconds(),
                    latest.checkpointed(),
                    client.reports(),
                    log.substring(Math.min(log.length(), logAtInterruption))));
        }
    }

    /** Lets this start end, and returns whether it postponed the job in order to get its old device back. */
    boolean waitsForItsDevice() {
        runUntil(() -> false);
        return client.awaitExit().verdict() == Verdict.POSTPONED
                && client.read(Slot.TEMPORARY_EXIT).contains("Waiting for GPU");
    }

    /** Whether this start's progress has risen since it first showed any. */
    boolean hasAdvanced() {
        double latest = client.report().fraction();
        return client.reports().stream()
                .mapToDouble(Report::fraction)
                .anyMatch(fraction -> fraction > 0 && fraction < latest);
    }

    /** Whether {@code job.xml}, or else the app as it moved, says that the work cannot go to another model. */
    boolean isDeviceBound(Interruption move) throws IOException {
        Path job = new Slot(client.slot()).resolve("job.xml");
        if (!Disk.isRegularFile(job)) {
            return move.declaredBound();
        }
        return JobReader.read(job).tasks().stream()
                .anyMatch(task -> task instanceof KernelSpec kernel
                        ? kernel.deviceBound()
                        : ((ProcessSpec) task).has(ProcessSpec.Flag.DEVICE_BOUND));
    }

    /** Notes the time, the checkpoints, and now and then the memory and disk in use. */
    private void look() {
        long now = clock.nanos();
        seconds += (now - lastLook) / 1e9;
        lastLook = now;
        if (firstReportAt > seconds && !client.reports().isEmpty()) {
            firstReportAt = seconds;
        }
        if (beforeWorkSeconds == 0 && client.report().fraction() > 0) {
            beforeWorkSeconds = seconds;
            beforeWorkCpu = client.report().cpu();
        }
        if (client.report().checkpointCpu() > checkpointCpu) {
            checkpointCpu = client.report().checkpointCpu();
            checkpointAt = seconds;
        }
        if (now - lastSample >= SAMPLE_NANOS || !client.running()) {
            memory = Math.max(
                    memory,
                    client.processes().stream()
                            .mapToLong(process -> platform.peakMemory(process.pid()))
                            .sum());
            disk = Math.max(disk, client.diskUse());
            lastSample = clock.nanos();
        }
    }

    /** The seconds for which it has run, over all its starts. */
    double seconds() {
        return seconds;
    }

    /** How long ago this start first reported; negative if it has not. */
    double sinceFirstReport() {
        return seconds - firstReportAt;
    }

    /** The CPU time of an unbroken run over its length. Compiling is left out where it can be, as a computer does it once. */
    double cpuShare() {
        double cpu = client.report().cpu();
        return client.log().contains(": compiled in ") && seconds - beforeWorkSeconds >= LEAST_WORK_SECONDS
                ? (cpu - beforeWorkCpu) / (seconds - beforeWorkSeconds)
                : cpu / seconds;
    }

    long memory() {
        return memory;
    }

    long disk() {
        return disk;
    }

    /** The most that its arrays took on a device, as the engine logs it; 0 if it has not. */
    long deviceMemory() {
        return DEVICE_MEMORY
                .matcher(client.log())
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .max()
                .orElse(0);
    }

    /** Whether the engine has compiled OpenCL C for it. */
    boolean compiledOpenCl() {
        return COMPILED.matcher(client.log()).find();
    }

    @Override
    public void close() {
        client.close();
    }
}
