package dev.baton.tool.compare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.baton.wrapper.kernel.NumPyHeader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.text.ParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/**
 * Compares two results' copies of one output. Whatever a file holds leads to a verdict, since volunteers made it. A
 * file that cannot be read, or a rule that cannot be applied, leads to an exception.
 */
public final class Comparison {
    private static final byte[] NUMPY = "\u0093NUMPY".getBytes(ISO_8859_1);

    private Comparison() {}

    /**
     * Says where two files differ, or nothing if they agree.
     *
     * @param name the output's logical name, which selects the rule
     */
    public static Optional<String> difference(Rules rules, String name, Path first, Path second) throws IOException {
        Rule rule = rules.of(name);
        if (rule.mode() == Rule.Mode.IGNORED) {
            return Optional.empty();
        }
        for (Path file : List.of(first, second)) {
            if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
                throw new FileSystemException(file.toString(), null, "not a regular file");
            }
        }
        return name.endsWith(".zip") && rule.mode() != Rule.Mode.BYTES
                ? zips(rules, name, first, second)
                : contents(rule, name, () -> Files.newInputStream(first), () -> Files.newInputStream(second));
    }

    /** A volunteer's text, cut short and made safe for a log. */
    static String quoted(String text) {
        return '"' + text.substring(0, Math.min(text.length(), 80)).replaceAll("[^ -~]", "?") + '"';
    }

    /** A zip holds its files' times, so only their names and contents count. */
    private static Optional<String> zips(Rules rules, String name, Path first, Path second) throws IOException {
        // This charset takes any name.
        try (ZipFile one = new ZipFile(first.toFile(), ISO_8859_1);
                ZipFile other = new ZipFile(second.toFile(), ISO_8859_1)) {
            Map<String, ZipEntry> ones = entries(one, rules, name);
            Map<String, ZipEntry> others = entries(other, rules, name);
            for (Map.Entry<String, ZipEntry> entry : ones.entrySet()) {
                ZipEntry partner = others.remove(entry.getKey());
                if (partner == null) {
                    return Optional.of("only the first has the entry " + quoted(entry.getKey()));
                }
                Optional<String> difference = contents(
                        rules.of(name + "/" + entry.getKey()),
                        entry.getKey(),
                        () -> one.getInputStream(entry.getValue()),
                        () -> other.getInputStream(partner));
                if (difference.isPresent()) {
                    return Optional.of("in the entry " + quoted(entry.getKey()) + ", " + difference.get());
                }
            }
            return others.keySet().stream().findFirst().map(entry -> "only the second has the entry " + quoted(entry));
        } catch (ZipException | EOFException damage) {
            return Optional.of("a zip is damaged: " + quoted(String.valueOf(damage.getMessage())));
        }
    }

    private static Map<String, ZipEntry> entries(ZipFile zip, Rules rules, String name) throws ZipException {
        Map<String, ZipEntry> entries = new TreeMap<>();
        for (ZipEntry entry : zip.stream().toList()) {
            boolean counts = rules.of(name + "/" + entry.getName()).mode() != Rule.Mode.IGNORED;
            if (counts && entries.put(entry.getName(), entry) != null) {
                throw new ZipException("two entries are called " + entry.getName());
            }
        }
        return entries;
    }

    private static Optional<String> contents(Rule rule, String name, Contents first, Contents second)
            throws IOException {
        if (rule.mode() == Rule.Mode.LINES) {
            return LineSets.difference(first, second);
        } else if (rule.mode() == Rule.Mode.BYTES) {
            return bytes(first, second);
        } else if (name.endsWith(".npy") || (rule.type().isEmpty() && (isNumPy(first) || isNumPy(second)))) {
            return numPy(rule, first, second);
        } else if (rule.numPyType().isPresent()) {
            NumPyHeader raw = new NumPyHeader(rule.numPyType().get(), false, false, List.of(), 0);
            try (InputStream one = first.open();
                    InputStream other = second.open()) {
                return NumberArrays.difference(rule, raw, one, raw, other);
            }
        } else if (rule.tolerant()) {
            throw Rules.untyped(name);
        }
        return bytes(first, second);
    }

    private static boolean isNumPy(Contents contents) throws IOException {
        try (InputStream stream = contents.open()) {
            return Arrays.equals(stream.readNBytes(NUMPY.length), NUMPY);
        }
    }

    private static Optional<String> numPy(Rule rule, Contents first, Contents second) throws IOException {
        String reading = "the first";
        try (InputStream one = first.open();
                InputStream other = second.open()) {
            NumPyHeader header = NumPyHeader.read(one);
            reading = "the second";
            return NumberArrays.difference(rule, header, one, NumPyHeader.read(other), other);
        } catch (ParseException e) {
            // NumPy also saves text and records, which have no numbers to look at.
            return rule.exact() && String.valueOf(e.getMessage()).contains("plain numbers")
                    ? bytes(first, second)
                    : Optional.of(reading + " " + e.getMessage());
        }
    }

    private static Optional<String> bytes(Contents first, Contents second) throws IOException {
        byte[] ones = new byte[Contents.BLOCK];
        byte[] others = new byte[Contents.BLOCK];
        try (InputStream one = first.open();
                InputStream other = second.open()) {
            for (long offset = 0; ; offset += ones.length) {
                int length = one.readNBytes(ones, 0, ones.length);
                int otherLength = other.readNBytes(others, 0, others.length);
                int at = Arrays.mismatch(ones, 0, length, others, 0, otherLength);
                if (at == Math.min(length, otherLength)) {
                    return Optional.of(endsEarly(length < otherLength, offset + at));
                } else if (at >= 0) {
                    return Optional.of(String.format(
                            "byte %d is 0x%02x and 0x%02x", offset + at, ones[at] & 0xff, others[at] & 0xff));
                } else if (length < ones.length) {
                    return Optional.empty();
                }
            }
        }
    }

    static String endsEarly(boolean first, long bytes) {
        return (first ? "the first" : "the second") + " is short: it ends after " + bytes + " bytes";
    }
}
