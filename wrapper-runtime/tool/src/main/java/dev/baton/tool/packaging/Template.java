package dev.baton.tool.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The texts that lie beside these classes, or at an absolute resource name. */
public final class Template {
    private static final Pattern PLACEHOLDER = Pattern.compile("@([A-Z_]+)@");

    private Template() {}

    public static String text(String name) throws IOException {
        try (InputStream stream = Objects.requireNonNull(Template.class.getResourceAsStream(name), name)) {
            return new String(stream.readAllBytes(), UTF_8);
        }
    }

    /** The text with each {@code @NAME@} replaced. What is put in is not searched again. */
    public static String filled(String name, Map<String, ?> values) throws IOException {
        return PLACEHOLDER
                .matcher(text(name))
                .replaceAll(found ->
                        Matcher.quoteReplacement(Objects.requireNonNull(values.get(found.group(1)), found.group())
                                .toString()));
    }
}
