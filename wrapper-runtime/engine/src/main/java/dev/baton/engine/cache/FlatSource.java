package dev.baton.engine.cache;

import dev.baton.BatonException;
import dev.baton.Source;
import dev.baton.engine.io.Text;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A source with its include files written into it, so that one text is both what is compiled and the cache's key.
 *
 * @param unresolved the includes that were left for the compiler to find
 */
public record FlatSource(Source source, String text, Set<String> unresolved) {
    private static final int MAX_DEPTH = 64;
    private static final int MAX_INCLUDES = 10_000;

    public static FlatSource of(Source source) {
        if (source.isPtx()) {
            return new FlatSource(source, withoutMark(source.text()), Set.of());
        }
        Flattener flattener = new Flattener(source);
        flattener.add(source.name().substring(source.name().lastIndexOf('/') + 1), source.text());
        return new FlatSource(source, flattener.out.toString(), Set.copyOf(flattener.unresolved));
    }

    /** Whether the text is all that the compiler reads. */
    public boolean complete() {
        return unresolved.isEmpty();
    }

    /** A byte order mark is harmless only at the very start of what a compiler reads. */
    private static String withoutMark(String text) {
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    private static final class Flattener {
        private final Source source;
        private final StringBuilder out = new StringBuilder();
        private final Deque<String> including = new ArrayDeque<>();
        private final Map<String, Optional<String>> files = new HashMap<>();
        private final List<String> searched = new ArrayList<>(List.of(""));
        private final Set<String> unresolved = new HashSet<>();
        private int count;

        Flattener(Source source) {
            this.source = source;
            String[] options = source.allOptions().replaceAll("-I\\s+", "-I").split("\\s+", -1);
            for (String option : options) {
                if (option.startsWith("-I")) {
                    searched.add(option.substring(2) + "/");
                }
            }
        }

        void add(String name, String text) {
            if (including.size() == MAX_DEPTH || ++count > MAX_INCLUDES || out.length() > Source.MAX_BYTES) {
                throw new BatonException(source.name() + " includes too much: the limits are " + MAX_DEPTH + " levels, "
                        + MAX_INCLUDES + " files and 64 MiB");
            }
            including.push(name);
            List<Line> lines = Line.split(withoutMark(text));
            // A guard, and not leaving the text out, keeps "#pragma once" right under conditional includes.
            boolean once = lines.stream().anyMatch(Line::pragmaOnce);
            String guard = once ? "BATON_ONCE_" + Text.digest(List.of(name)) : "";
            out.append(once ? "#ifndef " + guard + "\n#define " + guard + "\n" : "")
                    .append(marker(1, name));
            int number = 0;
            for (Line line : lines) {
                number++;
                Optional<String> included = line.directive().startsWith("include")
                        ? find(
                                name,
                                line.directive().substring("include".length()).strip())
                        : Optional.empty();
                if (included.isEmpty() && !line.pragmaOnce()) {
                    out.append(line.text()).append('\n');
                    continue;
                }
                // The line goes, but a comment that it ends or begins must still do so.
                out.append(line.startsInComment() ? "*/\n" : "");
                // A file that includes itself must have a guard, which would leave nothing of it.
                included.filter(file -> !including.contains(file))
                        .ifPresent(file -> add(file, read(file).orElseThrow()));
                out.append(line.endsInComment() ? marker(number, name) + "/*\n" : marker(number + 1, name));
            }
            out.append(once ? "#endif\n" : "");
            including.pop();
        }

        private Optional<String> read(String name) {
            return files.computeIfAbsent(name, source.includes());
        }

        /** The name of the file that an include means, if there is one. */
        private Optional<String> find(String from, String operand) {
            int end = operand.startsWith("\"")
                    ? operand.indexOf('"', 1)
                    : operand.startsWith("<") ? operand.indexOf('>') : -1;
            List<String> folders = new ArrayList<>(searched);
            folders.add(0, from.substring(0, from.lastIndexOf('/') + 1));
            for (String folder : end < 0 ? List.<String>of() : folders) {
                String name = Path.of(folder)
                        .resolve(operand.substring(1, end))
                        .normalize()
                        .toString()
                        .replace('\\', '/');
                if (read(name).isPresent()) {
                    return Optional.of(name);
                }
            }
            unresolved.add(end < 0 ? operand : operand.substring(1, end));
            return Optional.empty();
        }

        private static String marker(int line, String name) {
            return "#line " + line + " \""
                    + name.replace('\\', '/').replace('"', '\'').replace('\n', ' ') + "\"\n";
        }
    }
}
