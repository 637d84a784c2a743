package dev.baton.wrapper.process;

import java.io.File;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The changes that turn this process's environment into a task's. */
public final class Environment {
    /** The launcher keeps each variable that it changes under this prefix: {@code =VALUE}, or empty if it was unset. */
    private static final String SAVED = "BATON_SAVED_";

    private final Comparator<String> names;
    private final Map<String, String> own;
    private final Map<String, Optional<String>> changes;

    /**
     * Undoes what the launcher did.
     *
     * @param variables this process's environment
     * @param names compares the names of variables
     */
    public Environment(Map<String, String> variables, Comparator<String> names) {
        this.names = names;
        own = variables;
        changes = new TreeMap<>(names);
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            if (variable.getKey().startsWith(SAVED)) {
                String saved = variable.getValue();
                changes.put(variable.getKey(), Optional.empty());
                changes.put(
                        variable.getKey().substring(SAVED.length()),
                        saved.startsWith("=") ? Optional.of(saved.substring(1)) : Optional.empty());
            }
        }
    }

    /** Applies {@code NAME=VALUE}. In the value, the variable's own name stands for what it held. */
    void set(String setting, Macros macros) {
        String name = macros.expand(setting.substring(0, setting.indexOf('=')));
        String value = setting.substring(setting.indexOf('=') + 1);
        String old = changes.getOrDefault(name, inherited(name)).orElse("");
        StringBuilder out = new StringBuilder();
        int done = 0;
        for (int at = value.indexOf('$'); at >= 0; at = value.indexOf('$', at + 1)) {
            int end = macros.defines("$" + name) ? -1 : selfReference(value, at, name);
            if (end >= 0) {
                out.append(macros.expand(value.substring(done, at))).append(old);
                done = end;
                // An empty entry in a search path means the current directory, which nobody asked for.
                if (old.isEmpty() && value.startsWith(File.pathSeparator, end)) {
                    done++;
                } else if (old.isEmpty()
                        && end == value.length()
                        && out.toString().endsWith(File.pathSeparator)) {
                    out.setLength(out.length() - 1);
                }
            }
        }
        changes.put(name, Optional.of(out + macros.expand(value.substring(done))));
    }

    private Optional<String> inherited(String name) {
        for (Map.Entry<String, String> variable : own.entrySet()) {
            if (names.compare(variable.getKey(), name) == 0) {
                return Optional.of(variable.getValue());
            }
        }
        return Optional.empty();
    }

    /** Where {@code $NAME} or <code>${NAME}</code> ends, if it starts here; else -1. */
    private int selfReference(String value, int at, String name) {
        boolean braced = value.startsWith("{", at + 1);
        int start = at + (braced ? 2 : 1);
        int end = start;
        while (end < value.length() && (Character.isLetterOrDigit(value.charAt(end)) || value.charAt(end) == '_')) {
            end++;
        }
        boolean same = names.compare(value.substring(start, end), name) == 0;
        return !same || (braced && !value.startsWith("}", end)) ? -1 : braced ? end + 1 : end;
    }

    public Map<String, Optional<String>> changes() {
        return changes;
    }
}
