package dev.baton.tool.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The full licence texts of all that is shipped: collected as the distribution is built, and joined for each package. */
final class Licences {
    static final String FILE = "THIRD-PARTY-NOTICES.txt";

    private static final Pattern IN_JAR = Pattern.compile("META-INF/([^/]*(LICENSE|NOTICE)[^/]*|AL2\\.0|LGPL2\\.1)");
    private static final Pattern OPENING_COMMENT = Pattern.compile("(?s)\\s*/\\*(.*?)\\*/");

    /** What is inside a library whose jar has only the name of its licence, or not even that. */
    private static final Map<Component, String> NOT_IN_JARS =
            Map.of(Component.ENGINE, "stax2-api.txt", Component.JNA, "libffi.txt");

    /** A launcher for Windows has MinGW's start-up code linked into it. */
    private static final Path MINGW = Path.of("/usr/share/doc/mingw-w64-common/copyright");

    private Licences() {}

    /**
     * Keeps a jar's texts with its component. A library that has none has them at the head of its source files.
     *
     * @param sources the folder with the jars of those sources
     */
    static void collect(Path jar, Path sources, Path into) throws IOException {
        String library = String.valueOf(jar.getFileName()).replaceFirst("\\.jar$", "");
        Map<String, byte[]> texts = Jars.read(jar, IN_JAR.asMatchPredicate());
        if (texts.isEmpty()
                && !Jars.packages(Jars.names(jar)).stream().allMatch(name -> name.startsWith("dev/baton"))) {
            texts.put("LICENSE", fromSources(sources.resolve(library + "-sources.jar")));
        }
        for (Map.Entry<String, byte[]> text : texts.entrySet()) {
            Path folder = Files.createDirectories(into.resolve(library));
            Files.write(folder.resolve(text.getKey().replace("META-INF/", "")), text.getValue());
        }
    }

    private static byte[] fromSources(Path jar) throws IOException {
        Set<String> notices = new TreeSet<>();
        for (byte[] source : Jars.read(jar, name -> name.endsWith(".java")).values()) {
            Matcher comment = OPENING_COMMENT.matcher(new String(source, UTF_8).replace("\r", ""));
            if (comment.lookingAt() && comment.group(1).contains("Copyright")) {
                notices.add(comment.group(1).replaceAll("(?m)^ *\\* ?| +$", "").strip());
            }
        }
        if (notices.isEmpty()) {
            throw new BatonException(jar + " has no licence text");
        }
        return String.join("\n\n", notices).getBytes(UTF_8);
    }

    /** Writes the texts of an image's JDK modules and of these components. */
    static void write(Path file, Path image, RuntimeComponents components, List<Component> shipped, Target target)
            throws IOException {
        Map<String, String> texts = new LinkedHashMap<>();
        addBelow(image.resolve("legal"), "OpenJDK/", texts);
        for (Component component : shipped) {
            addBelow(components.licences(component), "", texts);
            String more = NOT_IN_JARS.get(component);
            if (more != null) {
                texts.put(more, Template.text("licences/" + more));
            }
        }
        if (target.windows() && Disk.exists(MINGW)) {
            texts.put("MinGW-w64", read(MINGW));
        } else if (target.windows()) {
            System.err.println("warning: " + MINGW + " is missing: add MinGW-w64's licence to the app's own files");
        }
        StringBuilder notices = new StringBuilder(Template.text("licences/heading.txt"));
        Map<String, String> titles = new HashMap<>();
        texts.forEach((title, text) -> {
            String earlier = titles.putIfAbsent(text, title);
            notices.append("\n==== " + title + " ====\n\n" + (earlier == null ? text : "As " + earlier + ".") + "\n");
        });
        Files.writeString(file, notices);
    }

    private static void addBelow(Path folder, String prefix, Map<String, String> texts) throws IOException {
        for (Map.Entry<String, Path> file : FileTree.filesBelow(folder).entrySet()) {
            texts.put(prefix + file.getKey(), read(file.getValue()));
        }
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), UTF_8).replace("\r", "").strip();
    }
}
