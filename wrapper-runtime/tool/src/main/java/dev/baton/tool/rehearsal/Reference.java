package dev.baton.tool.rehearsal;

import dev.baton.engine.io.Disk;
import dev.baton.engine.io.Text;
import dev.baton.tool.compare.Comparison;
import dev.baton.tool.compare.Rule;
import dev.baton.tool.compare.Rules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The unbroken run's results, with which the others are compared as the project's validator would. */
record Reference(Rules rules, Map<String, Path> files) {
    /** Why not even this run's results would pass. */
    List<String> problems() throws IOException {
        if (files.isEmpty()) {
            return List.of("the job wrote no output: name one with --output");
        }
        rules.requireOutputs(files.keySet());
        List<String> problems = new ArrayList<>();
        for (Map.Entry<String, String> found : differences(files).entrySet()) {
            String name = found.getKey();
            problems.add(
                    Disk.exists(files.getOrDefault(name, Path.of(name)))
                            ? name + " would never validate, even against itself: " + found.getValue()
                            : "the job did not write " + name);
        }
        return problems;
    }

    /** Where each of another run's results differs, for those that do. */
    Map<String, String> differences(Map<String, Path> others) throws IOException {
        Map<String, String> differences = new TreeMap<>();
        for (Map.Entry<String, Path> own : files.entrySet()) {
            Path other = others.get(own.getKey());
            Optional<String> difference = other == null || !Disk.exists(other)
                    ? Optional.of("it is missing")
                    : Comparison.difference(rules, own.getKey(), own.getValue(), other);
            difference.ifPresent(text -> differences.put(own.getKey(), text));
        }
        return differences;
    }

    /** The size of each result that is compared. */
    Map<String, String> sizes() throws IOException {
        Map<String, String> sizes = new TreeMap<>();
        for (Map.Entry<String, Path> file : files.entrySet()) {
            if (rules.of(file.getKey()).mode() != Rule.Mode.IGNORED) {
                sizes.put(
                        file.getKey(),
                        Disk.exists(file.getValue()) ? Text.size(Files.size(file.getValue())) : "missing");
            }
        }
        return sizes;
    }
}
