package dev.baton.engine.device;

import dev.baton.BatonException;
import dev.baton.engine.io.Log;
import dev.baton.shims.gpu.GpuContext;
import dev.baton.shims.gpu.GpuException;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Fails a job that needs what its card lacks, with a notice that says what that is. */
final class Requirements {
    private static final Pattern EXTENSION = Pattern.compile("\\bcl_(khr|ext|amd|nv|intel|arm)_\\w+");

    /** A driver may count a few bytes of its own in a kernel's local memory, and still launch it with all there is. */
    private static final long LOCAL_SLACK = 64;

    private final DeviceFaults faults;

    Requirements(DeviceFaults faults) {
        this.faults = faults;
    }

    BatonException lacks(OpenDevice device, String need) {
        return faults.fail("This task needs " + need + ", which " + model(device) + " does not have");
    }

    private static String model(OpenDevice device) {
        return device.gpu().facts().model();
    }

    /** Throws if a compiler's log blames something that the card lacks. */
    void explainCompile(OpenDevice device, GpuException error, Log log) {
        String errors = String.valueOf(error.getMessage())
                .lines()
                .filter(line -> line.contains("error") || line.contains("extension"))
                .collect(Collectors.joining("\n"));
        GpuContext.Limits limits = device.context().limits();
        Optional<String> need = !limits.doubles() && (errors.contains("'double") || errors.contains("cl_khr_fp64"))
                ? Optional.of("double precision")
                : EXTENSION
                        .matcher(errors)
                        .results()
                        .map(java.util.regex.MatchResult::group)
                        .filter(name -> !limits.extensions().contains(name))
                        .findFirst()
                        .map(name -> "the OpenCL extension " + name);
        if (need.isPresent()) {
            log.line(String.valueOf(error.getMessage()));
            throw lacks(device, need.get());
        }
    }

    /** Some drivers crash at a launch with too much, and others report it as they would a reset. */
    void checkLocalMemory(OpenDevice device, String kernel, long bytes, long available) {
        if (bytes > available + LOCAL_SLACK) {
            throw faults.fail("This task needs " + bytes + " bytes of local memory for the kernel " + kernel + ", and "
                    + model(device) + " has only " + available);
        }
    }

    /** Throws if a refused launch had too large a group. Some drivers allow more than they state, so this only explains. */
    void explainGroup(OpenDevice device, String kernel, long items, int allowed) {
        if (items > allowed) {
            throw faults.fail("This task needs work-groups of " + items + " for the kernel " + kernel + ", and "
                    + model(device) + " allows it only " + allowed);
        }
    }
}
