package dev.baton.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.baton.engine.io.Durable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** One run of {@code bin/baton}, as a child process. */
record Tool(int status, String out, String err) {
    static final Path ROOT = Path.of(System.getProperty("baton.root"));
    static final Path BIN = ROOT.resolve("wrapper-runtime/target/baton/bin");

    /** Where Maven copies other versions of Baton's libraries. */
    static final Path OTHER_VERSIONS = ROOT.resolve("job-samples/target/other-versions");

    static ProcessBuilder command(Path directory, Object... arguments) {
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of(BIN.resolve("baton")), Stream.of(arguments))
                .map(Object::toString)
                .toList());
        builder.environment().put("POCL_DEVICES", "pthread basic");
        builder.environment().put("POCL_CACHE_DIR", directory.resolve(".pocl").toString());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return builder.directory(directory.toFile());
    }

    static Tool run(Path directory, Object... arguments) throws Exception {
        return run(command(directory, arguments));
    }

    static Tool run(ProcessBuilder builder) throws Exception {
        Path errors = Files.createTempFile("baton", ".err");
        Process process = builder.redirectError(errors.toFile()).start();
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        Tool result = new Tool(process.waitFor(), out, Files.readString(errors));
        Files.delete(errors);
        return result;
    }

    Tool succeeded() {
        assertThat(status).as(out + err).isZero();
        return this;
    }

    JsonNode json() throws IOException {
        return new ObjectMapper().readTree(out);
    }

    static void zip(Path zip, String entry, Path file) throws IOException {
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(zip))) {
            out.putNextEntry(new ZipEntry(entry));
            Files.copy(file, out);
        }
    }

    /** A jar in that directory with one class of these tests. */
    static Path jarOf(Class<?> type, Path directory) throws IOException {
        Path jar = directory.resolve(type.getSimpleName() + ".jar");
        String entry = type.getName().replace('.', '/') + ".class";
        zip(jar, entry, ROOT.resolve("job-samples/target/test-classes").resolve(entry));
        return jar;
    }

    /** Runs {@code baton package}, and returns the app version. */
    static Path pack(Path directory, Object... arguments) throws Exception {
        Tool made = run(
                directory,
                Stream.concat(Stream.of("package", "--json"), Stream.of(arguments))
                        .toArray());
        return directory.resolve(made.succeeded().json().get("directory").asText());
    }

    /** Compiles a shared library. */
    static void library(Path file, String source, String... options) throws Exception {
        Path text = Files.writeString(file.resolveSibling(file.getFileName() + ".c"), source);
        List<String> command =
                new ArrayList<>(List.of("gcc", "-shared", "-fPIC", "-o", file.toString(), text.toString()));
        command.addAll(List.of(options));
        run(new ProcessBuilder(command)).succeeded();
    }

    /** The files in the jars and modules of the runtime that is unpacked in a project's directory. */
    static List<String> classesIn(Path project) throws Exception {
        List<String> names = new ArrayList<>();
        String jimage = Path.of(System.getProperty("java.home"), "bin/jimage").toString();
        try (Stream<Path> files = Files.walk(project)) {
            for (Path file : files.toList()) {
                if (file.toString().endsWith(".jar")) {
                    try (ZipFile jar = new ZipFile(file.toFile())) {
                        jar.stream().forEach(entry -> names.add(entry.getName()));
                    }
                } else if (file.endsWith("lib/modules")) {
                    String listing = run(new ProcessBuilder(jimage, "list", file.toString()))
                            .succeeded()
                            .out();
                    listing.lines().forEach(line -> names.add(line.strip()));
                }
            }
        }
        return names;
    }

    /** A copy of a sample to work in. The heat sample gets the given number of steps. */
    static Path sample(String name, Path directory, int steps) throws IOException {
        Path copy = directory.resolve(name);
        Durable.copyTree(ROOT.resolve("job-samples").resolve(name), copy);
        Files.writeString(
                copy.resolve("job.xml"),
                Files.readString(copy.resolve("job.xml")).replace(">20000<", ">" + steps + "<"));
        return copy;
    }

    static Path sample(String name, Path directory) throws IOException {
        return sample(name, directory, 300);
    }
}
