package dev.baton.engine.xml;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Rewrites what BOINC's own reader accepts as well-formed XML, with every line where it was.
 *
 * <p>A bare {@code &} or {@code <} becomes text. Comments, declarations and all that follows the root element are
 * dropped. A tag that is never closed becomes an empty element, and an end tag with no start is dropped; both are
 * reported, so that the caller can refuse the ones that matter.
 */
final class XmlRepair {
    static final int MAX_DEPTH = 200;

    private static final List<String> ENTITIES = List.of("&lt;", "&gt;", "&amp;", "&quot;", "&apos;");

    /** An element whose end tag has not come. Its start tag has a space at {@code slash}, in case it never does. */
    private record Open(String name, int line, int slash) {}

    private final String file;
    private final String text;
    private final StringBuilder out = new StringBuilder();
    private final Deque<Open> open = new ArrayDeque<>();
    final List<XmlDocument.Stray> strays = new ArrayList<>();
    private int at;
    private int line = 1;
    private boolean rootSeen;

    XmlRepair(String file, String text) {
        this.file = file;
        this.text = text;
    }

    String repair() {
        while (at < text.length() && !(rootSeen && open.isEmpty())) {
            if (text.charAt(at) != '<') {
                textUntil(at + 1);
            } else if (text.startsWith("<!--", at)) {
                skipUntil(after("-->", "comment"));
            } else if (text.startsWith("<![CDATA[", at)) {
                int end = after("]]>", "CDATA section");
                for (at += "<![CDATA[".length(); at < end - 3; at++) {
                    literal(text.charAt(at));
                }
                at = end;
            } else if (!rootSeen && (text.startsWith("<?", at) || text.startsWith("<!", at))) {
                skipUntil(after(">", "declaration"));
            } else if (!tag()) {
                textUntil(at + 1);
            }
        }
        if (!rootSeen) {
            throw XmlDocument.error(
                    file, 1, "there is no XML element in it, or it is not in the encoding that it declares");
        } else if (!open.isEmpty()) {
            throw XmlDocument.error(
                    file, line, "it is cut short: <" + open.getLast().name() + "> is never closed");
        }
        return out.toString();
    }

    /** What follows the root element. */
    String rest() {
        return text.substring(at);
    }

    private boolean tag() {
        boolean closing = text.startsWith("</", at);
        int start = at + (closing ? 2 : 1);
        int nameEnd = nameEnd(start);
        StringBuilder attributes = new StringBuilder();
        int end = nameEnd == start ? -1 : attributes(nameEnd, attributes);
        if (end < 0) {
            return false;
        }
        String name = text.substring(start, nameEnd);
        if (closing) {
            close(name);
        } else {
            out.append('<').append(name).append(attributes);
            rootSeen = true;
            if (text.charAt(end - 2) == '/') {
                out.append("/>");
            } else if (open.size() == MAX_DEPTH) {
                throw XmlDocument.error(file, line, "more than " + MAX_DEPTH + " elements are open at once");
            } else {
                open.push(new Open(name, line, out.length()));
                // The space keeps <a></a> apart from <a/>, as BOINC does.
                out.append(" > ");
            }
        }
        skipUntil(end);
        return true;
    }

    /** Copies the attributes that start here. Returns where the tag ends, or -1 if this is no tag. */
    private int attributes(int from, StringBuilder into) {
        for (int next = spaceEnd(from); ; next = spaceEnd(next)) {
            if (text.startsWith(">", next) || text.startsWith("/>", next)) {
                return text.indexOf('>', next) + 1;
            }
            int nameEnd = nameEnd(next);
            int equals = spaceEnd(nameEnd);
            if (nameEnd == next || !text.startsWith("=", equals)) {
                return -1;
            }
            int value = spaceEnd(equals + 1);
            boolean quoted = text.startsWith("\"", value) || text.startsWith("'", value);
            int end = quoted ? value + 1 : value;
            while (end < text.length()
                    && (text.charAt(end) != '<' || (quoted && isInShift(end)))
                    && (quoted ? text.charAt(end) != text.charAt(value) : !endsBareValue(end))) {
                end++;
            }
            if (end == text.length() || text.charAt(end) == '<') {
                return -1;
            }
            into.append(' ').append(text, next, nameEnd).append("=\"");
            for (int i = quoted ? value + 1 : value; i < end; i++) {
                escape(text.charAt(i) == '\n' ? ' ' : text.charAt(i), startsEntity(i), into);
            }
            into.append('"');
            next = quoted ? end + 1 : end;
        }
    }

    /** Whether this is half of a {@code <<}. A lone {@code <} in a value is the next tag, after a quote that was left open. */
    private boolean isInShift(int index) {
        return text.startsWith("<<", index) || text.startsWith("<<", index - 1);
    }

    private boolean endsBareValue(int index) {
        return text.charAt(index) <= ' ' || text.charAt(index) == '>' || text.startsWith("/>", index);
    }

    private void close(String name) {
        boolean isOpen = false;
        for (Open element : open) {
            isOpen |= element.name().equals(name);
        }
        if (!isOpen) {
            strays.add(new XmlDocument.Stray(name, line, "</" + name + "> has no start tag"));
            return;
        }
        for (Open inner = open.pop(); !inner.name().equals(name); inner = open.pop()) {
            out.setCharAt(inner.slash(), '/');
            strays.add(new XmlDocument.Stray(inner.name(), inner.line(), "<" + inner.name() + "> is never closed"));
        }
        out.append("</").append(name).append('>');
    }

    private void textUntil(int end) {
        for (; at < end; at++) {
            if (startsEntity(at) && rootSeen) {
                out.append('&');
            } else {
                literal(text.charAt(at));
            }
        }
    }

    private void literal(char c) {
        line += c == '\n' ? 1 : 0;
        if (rootSeen || c == '\n') {
            escape(c, false, out);
        }
    }

    private static void escape(char c, boolean entity, StringBuilder into) {
        switch (c) {
            case '&' -> into.append(entity ? "&" : "&amp;");
            case '<' -> into.append("&lt;");
            case '>' -> into.append("&gt;");
            case '"' -> into.append("&quot;");
            default -> into.append(allowed(c) || Character.isSurrogate(c) ? c : ' ');
        }
    }

    private static boolean allowed(int c) {
        return c == '\n'
                || c == '\r'
                || c == '\t'
                || (c >= ' ' && c < 0xD800)
                || (c >= 0xE000 && c < 0xFFFE)
                || (c >= 0x10000 && c <= Character.MAX_CODE_POINT);
    }

    private boolean startsEntity(int index) {
        if (text.charAt(index) != '&') {
            return false;
        }
        String ahead = text.substring(index, Math.min(text.length(), index + 12));
        String entity = ahead.substring(0, ahead.indexOf(';') + 1);
        if (!entity.startsWith("&#")) {
            return ENTITIES.contains(entity);
        }
        boolean hex = entity.startsWith("&#x");
        String digits = entity.substring(hex ? 3 : 2, entity.length() - 1);
        int code = 0;
        for (int i = 0; i < digits.length(); i++) {
            int digit = digits.charAt(i) < 128 ? Character.digit(digits.charAt(i), hex ? 16 : 10) : -1;
            code = digit < 0 || code < 0 || code > Character.MAX_CODE_POINT ? -1 : code * (hex ? 16 : 10) + digit;
        }
        return allowed(code);
    }

    private void skipUntil(int end) {
        for (; at < end; at++) {
            if (text.charAt(at) == '\n') {
                literal('\n');
            }
        }
    }

    private int after(String end, String what) {
        int index = text.indexOf(end, at);
        if (index < 0) {
            throw XmlDocument.error(file, line, "it is cut short: a " + what + " is never closed");
        }
        return index + end.length();
    }

    private int nameEnd(int from) {
        int end = from;
        for (; end < text.length(); end++) {
            char c = text.charAt(end);
            boolean letter = c == '_' || (c < 128 && Character.isLetter(c));
            if (!letter && (end == from || "0123456789-.:".indexOf(c) < 0)) {
                break;
            }
        }
        return end;
    }

    private int spaceEnd(int from) {
        int end = from;
        while (end < text.length() && text.charAt(end) <= ' ') {
            end++;
        }
        return end;
    }
}
