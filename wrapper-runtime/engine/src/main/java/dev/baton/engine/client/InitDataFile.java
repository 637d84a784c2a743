package dev.baton.engine.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.InitData;
import dev.baton.engine.io.Disk;
import dev.baton.engine.xml.XmlDocument;
import dev.baton.engine.xml.XmlNode;
import dev.baton.shims.os.Platform;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads {@code init_data.xml}. */
public final class InitDataFile {
    private static final String PREFERENCES = "<project_preferences>";
    private static final String PREFERENCES_END = "</project_preferences>";

    private InitDataFile() {}

    /** The slot's file, or {@link InitData#NONE} if it has none. */
    public static InitData read(Slot slot) throws IOException {
        Path file = slot.file(Slot.INIT_DATA);
        if (!Disk.exists(file)) {
            return InitData.NONE;
        }
        XmlDocument.checkSize(Slot.INIT_DATA, file);
        return parse(Files.readAllBytes(file));
    }

    /** Reads the file while the job runs; empty if the client, which writes it in place, is not done with it. */
    static Optional<InitData> readIfWhole(Slot slot) throws IOException {
        Path file = slot.file(Slot.INIT_DATA);
        XmlDocument.checkSize(Slot.INIT_DATA, file);
        byte[] bytes = Files.readAllBytes(file);
        return new String(bytes, UTF_8).contains("</app_init_data>") ? Optional.of(parse(bytes)) : Optional.empty();
    }

    private static InitData parse(byte[] bytes) {
        StringBuilder text = new StringBuilder(new String(bytes, UTF_8));
        // The client copies in the bytes of a directory's name as the system gave them, which on Windows is not UTF-8.
        String asNames = new String(bytes, Platform.current().fileNames());
        for (String tag : List.of("project_dir>", "boinc_dir>")) {
            int start = asNames.indexOf("<" + tag);
            int end = asNames.indexOf("</" + tag);
            if (start >= 0 && end > start) {
                text.replace(text.indexOf("<" + tag), text.indexOf("</" + tag), asNames.substring(start, end));
            }
        }
        return parse(text.toString());
    }

    public static InitData parse(String text) {
        // The preferences are the project's own text, copied in unescaped. Nothing in them may disturb the rest.
        int start = text.indexOf(PREFERENCES) + PREFERENCES.length();
        int end = text.lastIndexOf(PREFERENCES_END);
        boolean present = start >= PREFERENCES.length() && end >= start;
        String preferences = present ? text.substring(start, end) : "";
        String rest = present ? text.substring(0, start) + text.substring(end) : text;
        Map<String, StringBuilder> found = new HashMap<>();
        flatten("", XmlDocument.parse(Slot.INIT_DATA, rest).root(), found);
        if (!preferences.isBlank()) {
            try {
                XmlNode root = XmlDocument.parse(Slot.INIT_DATA, PREFERENCES + preferences + PREFERENCES_END)
                        .root();
                flatten("project_preferences/", root, found);
            } catch (BatonException unreadable) {
                // The app still gets them as text.
                found.remove("project_preferences");
            }
        }
        Map<String, String> fields = new HashMap<>();
        for (Map.Entry<String, StringBuilder> field : found.entrySet()) {
            boolean name = field.getKey().equals("user_name") || field.getKey().equals("team_name");
            fields.put(
                    field.getKey(),
                    name
                            ? joinBytes(field.getValue().toString())
                            : field.getValue().toString());
        }
        return new InitData(fields, preferences);
    }

    /** What must never reach the log. */
    static List<String> secrets(InitData data) {
        return List.of(
                data.text("authenticator").orElse(""),
                data.text("proxy_info/http_user_passwd").orElse(""),
                data.text("proxy_info/socks5_user_passwd").orElse(""));
    }

    /** The client escapes each byte of a name's UTF-8 as a character of its own. */
    private static String joinBytes(String name) {
        return StandardCharsets.ISO_8859_1.newEncoder().canEncode(name)
                ? new String(name.getBytes(StandardCharsets.ISO_8859_1), UTF_8)
                : name;
    }

    private static void flatten(String prefix, XmlNode parent, Map<String, StringBuilder> fields) {
        for (XmlNode node : parent.children()) {
            String path = prefix + node.name();
            String text = node.selfClosed() && node.children().isEmpty() ? "1" : node.text();
            StringBuilder earlier = fields.putIfAbsent(path, new StringBuilder(text));
            if (earlier != null) {
                earlier.append('\n').append(text);
            }
            flatten(path + "/", node, fields);
        }
    }
}
