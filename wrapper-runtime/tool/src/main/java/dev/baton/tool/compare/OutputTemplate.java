package dev.baton.tool.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.tool.packaging.ServerXml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The outputs of an app on a server, in the order in which its validator is given their files. */
public record OutputTemplate(List<Output> outputs) {
    /**
     * One {@code <file_ref>}.
     *
     * @param validated false if it has {@code <no_validate/>}
     */
    public record Output(String name, boolean optional, boolean validated) {
        /** Says where two results' files differ. An optional one may be absent, if it is so from both. */
        public Optional<String> difference(Rules rules, Path first, Path second) throws IOException {
            if (!validated || rules.of(name).mode() == Rule.Mode.IGNORED) {
                return Optional.empty();
            } else if (optional && !(present(first) && present(second))) {
                return present(first) == present(second)
                        ? Optional.empty()
                        : Optional.of("only the " + (present(first) ? "first" : "second") + " has it");
            }
            return Comparison.difference(rules, name, first, second);
        }

        /** The server spreads files over directories below its upload directory. If that is gone, nothing is known. */
        private static boolean present(Path file) throws IOException {
            Path upload = file.toAbsolutePath().resolveSibling("..").normalize();
            if (!Disk.isDirectory(upload)) {
                throw new NoSuchFileException(upload.toString());
            }
            return Disk.exists(file);
        }
    }

    public static OutputTemplate read(Path file) throws IOException {
        List<Output> outputs = ServerXml.of(new String(Files.readAllBytes(file), UTF_8)).all("file_ref").stream()
                .map(reference -> new Output(
                        reference.text("open_name"), reference.isSet("optional"), !reference.isSet("no_validate")))
                .toList();
        if (outputs.isEmpty()) {
            throw new BatonException(file + " has no <file_ref>, so it is not an output template");
        }
        return new OutputTemplate(outputs);
    }
}
