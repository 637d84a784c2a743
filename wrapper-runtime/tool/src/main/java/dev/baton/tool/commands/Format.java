package dev.baton.tool.commands;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.baton.BatonException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The choice between text for people and JSON. */
final class Format {
    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    /** Prints maps, lists and records as JSON, or else the lines. */
    void print(Object data, List<String> lines) throws IOException {
        if (json) {
            System.out.println(
                    new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(data));
        } else {
            lines.forEach(System.out::println);
        }
    }

    /** A JSON object with these names and values, in order. */
    static Map<String, Object> object(Object... namesAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            object.put(namesAndValues[i].toString(), namesAndValues[i + 1]);
        }
        return object;
    }

    static Path directory(Path path) {
        if (!Files.isDirectory(path)) {
            throw new BatonException(path + " is not a directory");
        }
        return path;
    }
}
