package dev.baton.tool.compare;

import dev.baton.BatonException;
import dev.baton.engine.io.Disk;
import dev.baton.engine.xml.XmlDocument;
import dev.baton.engine.xml.XmlNode;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.input.XmlStreamReader;

/** An app's {@code compare.xml}: a rule for each output that need not be exact. */
public final class Rules {
    public static final String FILE = "compare.xml";
    public static final Rules EXACT = new Rules(FILE, List.of());

    private static final Set<String> ATTRIBUTES = Set.of("name", "as", "type", "relative", "absolute");

    /** In the name, {@code *} stands for any text. */
    private record Entry(int line, String name, Rule rule) {}

    private final String file;
    private final List<Entry> entries;

    private Rules(String file, List<Entry> entries) {
        this.file = file;
        this.entries = entries;
    }

    /** The same rule for every output. */
    public static Rules all(Rule rule) {
        return new Rules(FILE, List.of(new Entry(1, "*", rule)));
    }

    /** The rules of a job folder, or of the folder with a linked app's other files. */
    public static Rules in(Path folder) throws IOException {
        return Disk.exists(folder.resolve(FILE)) ? read(folder.resolve(FILE)) : EXACT;
    }

    public static Rules read(Path path) throws IOException {
        String file = path.toString();
        XmlDocument.checkSize(file, path);
        StringWriter text = new StringWriter();
        try (Reader reader =
                XmlStreamReader.builder().setByteArray(Files.readAllBytes(path)).get()) {
            reader.transferTo(text);
        }
        XmlDocument document = XmlDocument.parse(file, text.toString());
        if (!document.root().name().equals("compare")) {
            throw XmlDocument.error(file, 1, "it must start with <compare>");
        } else if (!document.strays().isEmpty()) {
            XmlDocument.Stray stray = document.strays().get(0);
            throw XmlDocument.error(file, stray.line(), stray.problem());
        } else if (document.rest().contains("<output")) {
            throw new BatonException(file + " has an <output> after </compare>");
        }
        List<Entry> entries = new ArrayList<>();
        for (XmlNode node : document.root().children()) {
            try {
                Entry entry = entry(node);
                if (entries.stream().anyMatch(earlier -> matches(earlier.name(), entry.name()))) {
                    throw new BatonException("an earlier rule already covers " + entry.name());
                }
                entries.add(entry);
            } catch (BatonException e) {
                throw XmlDocument.error(file, node.line(), String.valueOf(e.getMessage()));
            }
        }
        return new Rules(file, entries);
    }

    /** The first rule that covers an output, or a zip's entry as {@code out.zip/entry}. */
    public Rule of(String output) {
        return entries.stream()
                .filter(entry -> matches(entry.name(), output))
                .map(Entry::rule)
                .findFirst()
                .orElse(Rule.EXACT);
    }

    /** Refuses a rule that covers none of an app's outputs, and a tolerance for bytes of no known type. */
    public void requireOutputs(Collection<String> outputs) {
        for (Entry entry : entries) {
            String zip = entry.name().replaceFirst("\\.zip/.*", ".zip");
            if (outputs.stream().noneMatch(output -> matches(zip, output))) {
                throw XmlDocument.error(file, entry.line(), entry.name() + " is not among the outputs " + outputs);
            }
        }
        for (String output : outputs) {
            if (of(output).tolerant() && of(output).type().isEmpty() && !output.matches(".*\\.(npy|zip)")) {
                throw untyped(output);
            }
        }
    }

    static BatonException untyped(String output) {
        return new BatonException(output + " is not a .npy file, so its tolerance needs a type: half, float or double");
    }

    private static Entry entry(XmlNode node) {
        if (!node.name().equals("output")) {
            throw new BatonException("<compare> holds only <output>, not " + node.name());
        }
        Map<String, String> given = new HashMap<>();
        for (XmlNode attribute : node.children()) {
            if (!ATTRIBUTES.contains(attribute.name())) {
                throw new BatonException(
                        "<output> takes name, as, type, relative and absolute, not " + attribute.name());
            } else if (given.put(attribute.name(), attribute.text()) != null) {
                throw new BatonException(attribute.name() + " is given twice");
            }
        }
        String name = given.getOrDefault("name", "");
        if (name.isEmpty()) {
            throw new BatonException("<output> needs a name");
        }
        return new Entry(
                node.line(),
                name,
                new Rule(
                        Rule.Mode.named(given.getOrDefault("as", "values")),
                        Optional.ofNullable(given.get("type")),
                        number(given, "relative"),
                        number(given, "absolute")));
    }

    private static double number(Map<String, String> given, String attribute) {
        String text = given.getOrDefault(attribute, "0");
        try {
            return Double.parseDouble(text);
        } catch (NumberFormatException e) {
            throw new BatonException(attribute + "=\"" + text + "\" is not a number such as 1e-5", e);
        }
    }

    private static boolean matches(String pattern, String name) {
        return pattern.contains("*")
                ? name.matches(
                        Stream.of(pattern.split("\\*", -1)).map(Pattern::quote).collect(Collectors.joining("(?s:.*)")))
                : pattern.equals(name);
    }
}
