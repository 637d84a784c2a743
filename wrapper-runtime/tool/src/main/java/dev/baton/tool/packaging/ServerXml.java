package dev.baton.tool.packaging;

import dev.baton.BatonException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file of a BOINC server, or one element of it. The server takes files that are not well-formed XML, and admins lay
 * them out by hand. So this looks only for the tags that it is asked for, and an edit leaves all other text as it is.
 */
public final class ServerXml {
    private static final Pattern COMMENT = Pattern.compile("<!--.*?-->", Pattern.DOTALL);

    private final String file;
    /** The file with blanks for its comments, so that positions in the two are the same. */
    private final String code;

    private final int start;
    private final int end;

    private ServerXml(String file, String code, int start, int end) {
        this.file = file;
        this.code = code;
        this.start = start;
        this.end = end;
    }

    public static ServerXml of(String text) {
        String code = COMMENT.matcher(text).replaceAll(found -> " ".repeat(found.end() - found.start()));
        return new ServerXml(text, code, 0, text.length());
    }

    /** The elements with this name, at any depth. */
    public List<ServerXml> all(String tag) {
        List<ServerXml> found = new ArrayList<>();
        Matcher element = Pattern.compile("<" + tag + "\\s*/>|<" + tag + "\\s*>.*?</" + tag + "\\s*>", Pattern.DOTALL)
                .matcher(code)
                .region(start, end);
        while (element.find()) {
            found.add(new ServerXml(file, code, element.start(), element.end()));
        }
        return found;
    }

    /** The text of the first element with this name; empty if there is none. */
    public String text(String tag) {
        return texts(tag).stream().findFirst().orElse("");
    }

    public List<String> texts(String tag) {
        return all(tag).stream()
                .map(element -> code.substring(element.start, element.end)
                        .replaceAll("^<[^>]*>|</[^>]*>$", "")
                        .strip())
                .toList();
    }

    /** Whether it has {@code <flag/>} or {@code <flag>1</flag>}. */
    public boolean isSet(String flag) {
        return texts(flag).stream().anyMatch(text -> !text.equals("0"));
    }

    /** The whole file, with other text in place of this element. */
    public String replacedBy(String text) {
        return file.substring(0, start) + text + file.substring(end);
    }

    /** The whole file, with an element added as the last in its parent, and indented to suit. */
    public String with(String parent, String element, String fileName) {
        ServerXml holder = all(parent).stream()
                .findFirst()
                .orElseThrow(() -> new BatonException(fileName + " has no <" + parent + "> ... </" + parent + ">"));
        String newline = file.contains("\r\n") ? "\r\n" : "\n";
        String lead = file.substring(file.lastIndexOf('\n', holder.start) + 1, holder.start);
        String margin = lead.isBlank() ? lead : "";
        int close = code.lastIndexOf("</", holder.end - 1);
        StringBuilder text = new StringBuilder(
                close < holder.start
                        ? "<" + parent + ">"
                        : file.substring(holder.start, close).stripTrailing());
        element.lines().forEach(line -> text.append(newline + margin + "    " + line));
        return holder.replacedBy(text + newline + margin + "</" + parent + ">");
    }

    /** As it stands in the file. */
    @Override
    public String toString() {
        return file.substring(start, end);
    }
}
