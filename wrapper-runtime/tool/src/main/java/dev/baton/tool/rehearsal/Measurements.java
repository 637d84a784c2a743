package dev.baton.tool.rehearsal;

import dev.baton.BatonException;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/**
 * What a job used in a rehearsal that it passed. Sizes are peaks, in bytes.
 *
 * @param device where the unbroken run was
 * @param seconds how long that run took
 * @param cpuShare how much of a core it kept busy
 * @param deviceMemory what its arrays took on the device; 0 if that is not known
 * @param commandLine the workunit's
 */
public record Measurements(
        String device,
        boolean gpu,
        double seconds,
        double cpuShare,
        long memory,
        long disk,
        long deviceMemory,
        String commandLine) {
    /** A client aborts a job that passes a bound, so each has a wide margin. */
    private static final int MARGIN = 2;

    private static final long LEAST_DISK_BOUND = 100 << 20;

    /** For the workunit's {@code rsc_memory_bound}. */
    public long memoryBound() {
        return MARGIN * memory;
    }

    /** For the workunit's {@code rsc_disk_bound}. */
    public long diskBound() {
        return Math.max(LEAST_DISK_BOUND, MARGIN * disk);
    }

    public void write(Path file) throws IOException {
        Properties all = new Properties();
        all.setProperty("device", device);
        all.setProperty("gpu", String.valueOf(gpu));
        all.setProperty("seconds", String.valueOf(seconds));
        all.setProperty("cpu_share", String.valueOf(cpuShare));
        all.setProperty("memory", String.valueOf(memory));
        all.setProperty("disk", String.valueOf(disk));
        all.setProperty("device_memory", String.valueOf(deviceMemory));
        all.setProperty("command_line", commandLine);
        try (Writer writer = Files.newBufferedWriter(file)) {
            all.store(writer, "Measured by baton rehearse, for baton deploy");
        }
    }

    public static Measurements read(Path file) throws IOException {
        Properties all = new Properties();
        try (Reader reader = Files.newBufferedReader(file)) {
            all.load(reader);
        }
        return new Measurements(
                field(all, "device", ".*", file),
                field(all, "gpu", "true|false", file).equals("true"),
                number(all, "seconds", file),
                number(all, "cpu_share", file),
                (long) number(all, "memory", file),
                (long) number(all, "disk", file),
                (long) number(all, "device_memory", file),
                field(all, "command_line", "(?s).*", file));
    }

    private static double number(Properties all, String key, Path file) {
        return Double.parseDouble(field(all, key, "\\d{1,17}(\\.\\d+)?([eE]-?1?\\d)?", file));
    }

    private static String field(Properties all, String key, String pattern, Path file) {
        String text = all.getProperty(key);
        if (text == null || !text.strip().matches(pattern)) {
            throw new BatonException(file + " is not as 'baton rehearse --save' writes it: " + key
                    + (text == null ? " is missing" : " cannot be \"" + text + "\""));
        }
        return text.strip();
    }
}
