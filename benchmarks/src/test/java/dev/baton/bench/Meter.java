package dev.baton.bench;

import dev.baton.shims.os.Platform;
import dev.baton.testkit.StandInClient;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Measures a job from outside. Times are in milliseconds. */
final class Meter {
    /** One whole run. The last two are sampled every 10 ms. */
    record Run(double millis, double hostMillis, double megabytes) {}

    private Meter() {}

    static double now() {
        Instant now = Instant.now();
        return now.getEpochSecond() * 1e3 + now.getNano() / 1e6;
    }

    /** Looks five times a millisecond, and returns the time at which the condition held. */
    static double when(StandInClient client, BooleanSupplier condition) {
        for (boolean running = true; !condition.getAsBoolean(); running = client.running()) {
            if (!running) {
                throw new IllegalStateException("the job ended early:\n" + client.log());
            }
            LockSupport.parkNanos(150_000);
        }
        return now();
    }

    static double whenLogged(StandInClient client, String text) {
        return when(client, () -> client.log().contains(text));
    }

    /** Runs a job to its end. The host is the thread that runs the app or {@code main}, which in a JVM is the second. */
    static Run run(StandInClient client, boolean jvm) throws Exception {
        double began = now();
        Process process = client.start().process();
        // A driver's threads start later than the app's, and inherit its name.
        Map<Long, Double> used = new LinkedHashMap<>();
        long app = 0;
        long memory = 0;
        while (!process.waitFor(10, TimeUnit.MILLISECONDS)) {
            for (long thread : threads(process.pid())) {
                used.merge(thread, cpu(process.pid(), thread), Math::max);
                if (app == 0
                        && jvm
                        && read("/proc/" + process.pid() + "/task/" + thread + "/comm")
                                .startsWith("baton-app")) {
                    app = thread;
                }
            }
            memory = Math.max(memory, Platform.current().peakMemory(process.pid()));
        }
        if (process.exitValue() != 0) {
            throw new IllegalStateException("the job failed:\n" + client.log());
        }
        double host = app != 0
                ? used.get(app)
                : used.values().stream().skip(jvm ? 1 : 0).findFirst().orElse(0.0);
        return new Run(now() - began, host, memory / 1e6);
    }

    static double cpu(long pid) {
        return threads(pid).stream().mapToDouble(thread -> cpu(pid, thread)).sum();
    }

    static boolean stopped(long pid) {
        return read("/proc/" + pid + "/stat").contains(") T ");
    }

    /** The number that follows some words in the job's log, the last time that they appear. */
    static double logged(StandInClient client, String words) {
        String log = client.log();
        return Double.parseDouble(
                log.substring(log.lastIndexOf(words) + words.length()).split("\\s")[0]);
    }

    private static double cpu(long pid, long thread) {
        return Long.parseLong("0"
                        + read("/proc/" + pid + "/task/" + thread + "/schedstat")
                                .split(" ")[0])
                / 1e6;
    }

    /** The kernel lists them in order of creation. */
    private static List<Long> threads(long pid) {
        return Stream.ofNullable(new File("/proc/" + pid + "/task").list())
                .flatMap(Stream::of)
                .map(Long::valueOf)
                .toList();
    }

    private static String read(String file) {
        try {
            return Files.readString(Path.of(file));
        } catch (IOException gone) {
            return "";
        }
    }
}
