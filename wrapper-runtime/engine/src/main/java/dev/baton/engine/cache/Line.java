package dev.baton.engine.cache;

import java.util.ArrayList;
import java.util.List;

/**
 * A line of C, as far as the preprocessor cares.
 *
 * @param directive what follows its {@code #}, without comments; empty if it is no directive
 */
record Line(String text, String directive, boolean startsInComment, boolean endsInComment) {
    static List<Line> split(String source) {
        List<Line> lines = new ArrayList<>();
        boolean inComment = false;
        for (String text : source.replace("\r\n", "\n").replace('\r', '\n').split("\n", -1)) {
            Line line = scan(text, inComment);
            lines.add(line);
            inComment = line.endsInComment();
        }
        return lines;
    }

    private static Line scan(String text, boolean startsInComment) {
        StringBuilder code = new StringBuilder();
        boolean inComment = startsInComment;
        char quote = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (quote != 0) {
                int length = c == '\\' && i + 1 < text.length() ? 2 : 1;
                code.append(text, i, i + length);
                i += length - 1;
                quote = c == quote ? 0 : quote;
            } else if (text.startsWith(inComment ? "*/" : "/*", i)) {
                inComment = !inComment;
                code.append(' ');
                i++;
            } else if (!inComment) {
                if (text.startsWith("//", i)) {
                    break;
                }
                code.append(c);
                quote = c == '"' || c == '\'' ? c : 0;
            }
        }
        String stripped = code.toString().strip();
        return new Line(
                text, stripped.startsWith("#") ? stripped.substring(1).strip() : "", startsInComment, inComment);
    }

    boolean pragmaOnce() {
        return directive.startsWith("pragma")
                && directive.substring("pragma".length()).strip().equals("once");
    }
}
