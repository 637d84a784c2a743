package dev.baton.wrapper.process;

import dev.baton.Api;
import dev.baton.device.Assignment;
import dev.baton.device.DeviceInfo;
import dev.baton.wrapper.jobxml.ProcessSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Fills in macros in one pass, so that a value is never searched for more of them. */
public final class Macros {
    public static final String GPU_NUMBER = "$GPU_DEVICE_NUM";
    static final String GPU_VENDOR = "$GPU_VENDOR";
    static final String PLATFORM_INDEX = "$OPENCL_PLATFORM_INDEX";
    static final String DEVICE_INDEX = "$OPENCL_DEVICE_INDEX";

    static final Macros NONE = new Macros(Map.of());

    private final Map<String, String> values;

    Macros(Map<String, String> values) {
        this.values = values;
    }

    /** The macros of one start. Those about a GPU that is not assigned, or was not found, are left undefined. */
    public static Macros of(
            Path slot, String projectDirectory, int threads, Assignment assignment, Optional<DeviceInfo> device) {
        Map<String, String> values = new HashMap<>();
        values.put("$PROJECT_DIR", projectDirectory);
        values.put("$NTHREADS", String.valueOf(threads));
        values.put("$PWD", slot.toString());
        if (assignment.gpuNumber().isPresent()) {
            values.put(GPU_NUMBER, String.valueOf(assignment.gpuNumber().getAsInt()));
        }
        if (!assignment.gpuType().isEmpty() || device.isPresent()) {
            values.put(GPU_VENDOR, device.isPresent() ? device.get().type() : assignment.gpuType());
        }
        if (device.isPresent() && device.get().api() == Api.OPENCL) {
            values.put(PLATFORM_INDEX, String.valueOf(device.get().platformIndex()));
            values.put(DEVICE_INDEX, String.valueOf(device.get().index()));
        }
        return new Macros(values);
    }

    boolean defines(String macro) {
        return values.containsKey(macro);
    }

    /** The GPU macros that a task uses and that have no value. */
    public List<String> undefinedIn(ProcessSpec task) {
        List<String> undefined = new ArrayList<>();
        for (String macro : List.of(GPU_NUMBER, GPU_VENDOR, PLATFORM_INDEX, DEVICE_INDEX)) {
            if (!defines(macro) && task.mentions(macro)) {
                undefined.add(macro);
            }
        }
        return undefined;
    }

    public String expand(String text) {
        return expand(text, null, false);
    }

    /**
     * Expands the text.
     *
     * @param resolver what {@code boinc_resolve(NAME)} stands for, where that is allowed
     * @param quoting whether to put quotes round a value with a space, unless it is between quotes already
     */
    String expand(String text, @Nullable UnaryOperator<String> resolver, boolean quoting) {
        StringBuilder out = new StringBuilder();
        boolean quoted = false;
        for (int at = 0; at < text.length(); ) {
            String macro = macroAt(text, at);
            int close = resolver != null && text.startsWith(CommandLine.RESOLVE, at) ? text.indexOf(')', at) : -1;
            String value;
            if (resolver != null && close >= 0) {
                value = resolver.apply(expand(text.substring(at + CommandLine.RESOLVE.length(), close)));
                at = close + 1;
            } else if (macro != null) {
                value = Objects.requireNonNull(values.get(macro));
                at += macro.length();
            } else {
                quoted ^= text.charAt(at) == '"';
                out.append(text.charAt(at++));
                continue;
            }
            // A backslash before the closing quote would escape it.
            out.append(
                    quoting && !quoted && value.contains(" ")
                            ? "\"" + value + (value.endsWith("\\") ? "\\\"" : "\"")
                            : value);
        }
        return out.toString();
    }

    private @Nullable String macroAt(String text, int at) {
        if (text.charAt(at) == '$') {
            for (String macro : values.keySet()) {
                if (text.startsWith(macro, at)) {
                    return macro;
                }
            }
        }
        return null;
    }
}
