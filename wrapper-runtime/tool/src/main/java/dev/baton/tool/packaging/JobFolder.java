package dev.baton.tool.packaging;

import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Disk;
import dev.baton.wrapper.jobxml.JobReader;
import dev.baton.wrapper.jobxml.JobSpec;
import dev.baton.wrapper.jobxml.KernelSpec;
import dev.baton.wrapper.jobxml.ProcessSpec;
import dev.baton.wrapper.jobxml.TaskSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What an app is made of, and what each workunit brings and returns.
 *
 * @param files the app version's own files
 * @param inputs each workunit's files; those that are in the folder serve as samples
 * @param outputs each result's files, by logical name, and whether the client must copy them
 */
public record JobFolder(
        Optional<JobSpec> job, List<AppFile> files, List<AppFile> inputs, Map<String, Boolean> outputs) {
    /**
     * Sorts a folder's files by what its {@code job.xml} does with them. A program that opens a file itself knows
     * nothing of soft links, so only the files that Baton opens are linked.
     */
    public static JobFolder ofJob(Path directory, List<String> givenInputs, List<String> givenOutputs)
            throws IOException {
        JobSpec job = JobReader.read(directory.resolve("job.xml"));
        Set<String> inputs = new LinkedHashSet<>(givenInputs);
        Set<String> outputs = new LinkedHashSet<>(givenOutputs);
        Set<String> linked = new HashSet<>(job.unzip());
        Set<String> leftOver = new HashSet<>();
        linked.add("job.xml");
        for (TaskSpec task : job.tasks()) {
            if (task instanceof KernelSpec kernel) {
                kernel.buffers().forEach(buffer -> {
                    inputs.add(outputs.contains(buffer.input()) ? "" : buffer.input());
                });
                outputs.addAll(kernel.outputs());
            }
        }
        for (ProcessSpec task : job.processes()) {
            linked.add(task.application());
            leftOver.addAll(List.of(task.checkpointFile(), task.fractionFile(), task.stdout(), task.stderr()));
            if (givenOutputs.isEmpty() && job.zip().isEmpty() && !Slot.isBookkeeping(task.stdout())) {
                outputs.add(task.stdout());
            }
        }
        job.zip().ifPresent(zip -> outputs.add(zip.name()));
        // With other tasks in the job, a buffer's input that is not in the folder is one of their results.
        for (String name : List.copyOf(inputs)) {
            if (name.isEmpty()
                    || (!givenInputs.contains(name)
                            && !job.processes().isEmpty()
                            && !Disk.exists(directory.resolve(name)))) {
                inputs.remove(name);
            }
        }
        outputs.remove("");
        leftOver.addAll(outputs);
        Predicate<String> copied =
                name -> name.contains("/") || (!job.processes().isEmpty() && !linked.contains(name));
        return sort(Optional.of(job), Optional.of(directory), inputs, outputs, leftOver, copied);
    }

    /** A linked app's other files. It resolves every name, so all are linked. */
    public static JobFolder ofApp(Optional<Path> directory, List<Path> jars, List<String> inputs, List<String> outputs)
            throws IOException {
        Set<String> leftOver = new HashSet<>(outputs);
        jars.forEach(jar -> leftOver.add(String.valueOf(jar.getFileName())));
        return sort(Optional.empty(), directory, inputs, outputs, leftOver, name -> name.contains("/"));
    }

    /** The workunit's files of a packaged app, found from the current directory. Copies suit every kind of app. */
    public static JobFolder ofVersion(List<String> inputs, List<String> outputs) throws IOException {
        return sort(Optional.empty(), Optional.empty(), inputs, outputs, Set.of(), name -> true);
    }

    private static JobFolder sort(
            Optional<JobSpec> job,
            Optional<Path> folder,
            Collection<String> inputs,
            Collection<String> outputs,
            Set<String> leftOver,
            Predicate<String> copied)
            throws IOException {
        Path directory = folder.orElse(Path.of(""));
        List<AppFile> files = new ArrayList<>();
        for (Map.Entry<String, Path> file :
                (folder.isPresent() ? FileTree.filesBelow(directory) : Map.<String, Path>of()).entrySet()) {
            String name = file.getKey();
            String top = name.split("/", 2)[0];
            if (!top.startsWith(".")
                    && !Slot.isBookkeeping(top)
                    && !inputs.contains(name)
                    && !leftOver.contains(name)) {
                files.add(new AppFile(name, file.getValue(), copied.test(name)));
            }
        }
        Map<String, Boolean> results = new LinkedHashMap<>();
        outputs.forEach(name -> results.put(name, copied.test(name)));
        return new JobFolder(
                job,
                files,
                inputs.stream()
                        .map(name -> new AppFile(name, directory.resolve(name), copied.test(name)))
                        .toList(),
                results);
    }
}
