package dev.baton.wrapper.process;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A task's command line, split as the stock wrapper splits it. Macros are filled in afterwards, so they stay text. */
public final class CommandLine {
    static final String RESOLVE = "boinc_resolve(";

    private CommandLine() {}

    /** Quotes count only at the start of an argument, and there are no escapes. */
    public static List<String> split(String line) {
        List<String> words = new ArrayList<>();
        for (int at = 0; at < line.length(); at++) {
            char first = line.charAt(at);
            if (first == '"' || first == '\'') {
                int close = line.indexOf(first, at + 1);
                int end = close < 0 ? line.length() : close;
                words.add(line.substring(at + 1, end));
                at = end;
            } else if (!isSpace(first)) {
                int end = at;
                while (end < line.length() && !isSpace(line.charAt(end))) {
                    end = line.startsWith(RESOLVE, end) ? Math.max(end + 1, line.indexOf(')', end)) : end + 1;
                }
                words.add(line.substring(at, end));
                at = end;
            }
        }
        return words;
    }

    /** The wrapper's own arguments as more of a command line, which is how the stock wrapper passes them on. */
    static String join(List<String> arguments) {
        StringJoiner line = new StringJoiner(" ");
        for (String argument : arguments) {
            line.add(argument.isEmpty() ? "\"\"" : argument);
        }
        return line.toString();
    }

    private static boolean isSpace(char c) {
        return c == ' ' || (c >= '\t' && c <= '\r');
    }
}
