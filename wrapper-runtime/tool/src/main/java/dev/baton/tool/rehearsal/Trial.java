package dev.baton.tool.rehearsal;

import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Durable;
import dev.baton.engine.io.Text;
import dev.baton.shims.os.Platform;
import dev.baton.testkit.Place;
import dev.baton.testkit.StandInClient;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of a job from start to finish, watched for what it uses. */
final class Trial implements AutoCloseable {
    final StandInClient client;
    private final Subject subject;
    private final Set<String> initial;
    private long lastLook = System.nanoTime();
    private long lastSample;
    private double checkpointCpu;
    private double seconds;
    private double checkpointAt;
    private long memory;
    private long disk;

    Trial(Subject subject, Path directory, Place place) throws IOException {
        this.subject = subject;
        client = subject.install(directory).moveTo(place).patience(Duration.ofDays(30));
        initial = slotFiles().keySet();
    }

    void start() throws IOException {
        client.start();
        lastLook = System.nanoTime();
        checkpointAt = seconds;
    }

    /** Lets it run until the condition holds. Returns false if it ended first. */
    boolean runUntil(BooleanSupplier condition) {
        lastLook = System.nanoTime();
        client.await("its next step", () -> {
            look();
            return !client.running() || condition.getAsBoolean();
        });
        return client.running();
    }

    /** Notes the time, the checkpoints, and now and then the memory and disk in use. */
    void look() {
        long now = System.nanoTime();
        seconds += (now - lastLook) / 1e9;
        lastLook = now;
        if (client.report().checkpointCpu() > checkpointCpu) {
            checkpointCpu = client.report().checkpointCpu();
            checkpointAt = seconds;
        }
        if (now - lastSample > 200_000_000 || !client.running()) {
            memory = Math.max(
                    memory,
                    client.processes().stream()
                            .mapToLong(process -> Platform.current().peakMemory(process.pid()))
                            .sum());
            disk = Math.max(
                    disk,
                    size(client.slot().toFile())
                            + subject.folder().outputs().keySet().stream()
                                    .map(new Slot(client.slot())::resolve)
                                    .filter(file -> !file.normalize().startsWith(client.slot()))
                                    .mapToLong(file -> file.toFile().length())
                                    .sum());
            lastSample = System.nanoTime();
        }
    }

    private static long size(File file) {
        File[] inside = Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
        return inside == null
                ? file.length()
                : Stream.of(inside).mapToLong(Trial::size).sum();
    }

    /** The seconds for which it has run, over all its starts. */
    double seconds() {
        return seconds;
    }

    double sinceCheckpoint() {
        return seconds - checkpointAt;
    }

    long memory() {
        return memory;
    }

    long disk() {
        return disk;
    }

    /** A checksum of each declared output; with none declared, of each new file. */
    Map<String, String> results() throws IOException {
        Map<String, String> results = new TreeMap<>();
        Set<String> declared = subject.folder().outputs().keySet();
        for (String name : declared.isEmpty() ? slotFiles().keySet() : declared) {
            if (!declared.isEmpty() || (!initial.contains(name) && !subject.isScratch(name))) {
                results.put(name, checksum(new Slot(client.slot()).resolve(name), name));
            }
        }
        return results;
    }

    /** A zip holds its files' times, so only their names and contents count. */
    private static String checksum(Path file, String name) throws IOException {
        if (!Files.exists(file)) {
            return Rehearsal.MISSING;
        } else if (name.endsWith(".zip")) {
            try (java.util.zip.ZipFile zip = new java.util.zip.ZipFile(file.toFile())) {
                return zip.size() + " entries, checksum "
                        + Text.digest(zip.stream()
                                .map(entry -> entry.getName() + " " + entry.getCrc())
                                .sorted()
                                .toList());
            }
        }
        try (FileChannel channel = FileChannel.open(file)) {
            return channel.size() + " bytes, CRC "
                    + Long.toHexString(Durable.checksum(channel, channel.size()).getValue());
        }
    }

    private Map<String, Path> slotFiles() throws IOException {
        try (Stream<Path> files = Files.walk(client.slot())) {
            return files.filter(file -> Files.isRegularFile(file)
                            && !Slot.isBookkeeping(
                                    client.slot().relativize(file).getName(0).toString()))
                    .collect(Collectors.toMap(
                            file -> client.slot().relativize(file).toString(), file -> file));
        }
    }

    @Override
    public void close() {
        client.close();
    }
}
