package dev.baton.wrapper.jobxml;

import dev.baton.BatonException;
import dev.baton.wrapper.jobxml.KernelSpec.Buffer;
import java.io.File;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.IOCase;

/** Refuses a job in which one result would take the place of another. */
final class ResultNames {
    /** Something that writes a file. */
    private record Writer(String what, int line) {}

    /** The buffers' outputs so far. */
    private final Map<String, Writer> outputs = new HashMap<>();

    /** Those of them that no later task could have read. */
    private final Map<String, Writer> unread = new HashMap<>();

    /** The files that programs append to. Several may share one. */
    private final Map<String, Writer> streams = new HashMap<>();

    private ResultNames() {}

    static void check(JobSpec job) {
        ResultNames names = new ResultNames();
        for (TaskSpec task : job.tasks()) {
            if (task instanceof KernelSpec kernel) {
                names.add(kernel);
            } else if (task instanceof ProcessSpec process) {
                names.add(process);
                names.unread.clear();
            }
        }
        // A daemon writes beside every task.
        for (ProcessSpec daemon : job.daemons()) {
            names.addStreams(daemon);
        }
        if (job.zip().isPresent()) {
            String name = job.zip().get().name();
            Writer other = names.outputs.getOrDefault(key(name), names.streams.get(key(name)));
            if (other != null) {
                throw clash(name, other, "the output zip");
            }
        }
    }

    private void add(KernelSpec task) {
        Set<String> inputs = new HashSet<>();
        for (Buffer buffer : task.buffers()) {
            inputs.add(key(buffer.input()));
        }
        for (String source : task.sources()) {
            inputs.add(key(source));
        }
        unread.keySet().removeAll(inputs);
        for (Buffer buffer : task.buffers()) {
            addOutput(buffer.output(), new Writer("the output of the buffer " + buffer.name(), buffer.line()), inputs);
        }
        for (KernelSpec.Hits hits : task.hits()) {
            addOutput(hits.output(), new Writer("the output of the hits " + hits.name(), hits.line()), inputs);
        }
    }

    private void addOutput(String name, Writer writer, Set<String> inputs) {
        if (!name.isEmpty()) {
            refuse(name, writer, unread);
            if (!inputs.contains(key(name))) {
                refuse(name, writer, streams);
            }
            unread.put(key(name), writer);
            outputs.put(key(name), writer);
        }
    }

    private void add(ProcessSpec task) {
        addStreams(task);
        if (!task.fractionFile().isEmpty()) {
            // It is deleted before the task starts.
            refuse(task.fractionFile(), new Writer("the progress file of " + task.application(), task.line()), unread);
        }
    }

    private void addStreams(ProcessSpec task) {
        addStream(task.stdout(), "output", task);
        addStream(task.stderr(), "error", task);
    }

    private void addStream(String name, String kind, ProcessSpec task) {
        if (!name.isEmpty()) {
            Writer writer = new Writer("the standard " + kind + " of " + task.application(), task.line());
            refuse(name, writer, outputs);
            streams.put(key(name), writer);
        }
    }

    private static void refuse(String name, Writer writer, Map<String, Writer> others) {
        Writer other = others.get(key(name));
        if (other != null) {
            throw clash(name, writer, other.what() + " on line " + other.line());
        }
    }

    private static BatonException clash(String name, Writer writer, String other) {
        return Tags.error(
                writer.line(),
                name + " is both " + writer.what() + " and " + other + ": give each result a name of its own");
    }

    /** The same text for every spelling of one name. */
    private static String key(String name) {
        Deque<String> parts = new ArrayDeque<>();
        for (String part : name.replace(File.separatorChar, '/').split("/", -1)) {
            if (part.equals("..") && !parts.isEmpty() && !parts.getLast().equals("..")) {
                parts.removeLast();
            } else if (!part.isEmpty() && !part.equals(".")) {
                parts.add(part);
            }
        }
        String key = (name.startsWith("/") ? "/" : "") + String.join("/", parts);
        return IOCase.SYSTEM.isCaseSensitive() ? key : key.toUpperCase(Locale.ROOT);
    }
}
