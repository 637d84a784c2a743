package dev.baton.wrapper.jobxml;

import dev.baton.BatonException;
import java.util.function.IntPredicate;

/** A place in an attribute's text, for the parsers of its expressions and arguments. */
final class Cursor {
    /** The most levels of brackets, so that no text can exhaust the stack. */
    static final int MAX_DEPTH = 32;

    private static final int QUOTED_CHARACTERS = 80;

    final int line;
    private final String text;
    private int at;
    private int depth;

    Cursor(String text, int line) {
        this.text = text;
        this.line = line;
    }

    static boolean isSpace(int c) {
        return c <= ' ';
    }

    static boolean isNamePart(int c) {
        return c == '_' || (c < 128 && Character.isLetterOrDigit(c));
    }

    int position() {
        return at;
    }

    boolean atEnd() {
        return at == text.length();
    }

    String since(int position) {
        return text.substring(position, at);
    }

    /** The characters ahead, for as long as they pass the test. */
    String peek(IntPredicate test) {
        return peek(0, test);
    }

    /** The same, after skipping some. */
    String peek(int skipped, IntPredicate test) {
        int end = at + skipped;
        while (end < text.length() && test.test(text.charAt(end))) {
            end++;
        }
        return text.substring(at + skipped, end);
    }

    /** The same, and moves past them. */
    String read(IntPredicate test) {
        String found = peek(test);
        at += found.length();
        return found;
    }

    Cursor skipSpace() {
        read(Cursor::isSpace);
        return this;
    }

    boolean sees(String word) {
        return text.startsWith(word, at);
    }

    /** Moves past the word, if it comes next. */
    boolean take(String word) {
        boolean found = sees(word);
        at += found ? word.length() : 0;
        return found;
    }

    void expect(String word) {
        if (!skipSpace().take(word)) {
            throw lacks(word);
        }
    }

    /** Moves past an opening bracket, if it comes next. */
    boolean open(String bracket) {
        boolean found = take(bracket);
        if (found && ++depth > MAX_DEPTH) {
            throw error("has more than " + MAX_DEPTH + " levels of brackets");
        }
        return found;
    }

    void close(String bracket) {
        expect(bracket);
        depth--;
    }

    /** Moves to the next item of a list. Returns false at the end. */
    boolean nextItem() {
        if (at > 0 && !atEnd() && !isSpace(text.charAt(at))) {
            throw lacks("a space");
        }
        return !skipSpace().atEnd();
    }

    /** Moves past the comma or the spaces after an item in brackets. Returns false where the closing one is due. */
    boolean nextPart(String bracket) {
        boolean spaced = !read(Cursor::isSpace).isEmpty();
        return take(",") || (spaced && !atEnd() && !sees(bracket));
    }

    BatonException lacks(String wanted) {
        return error("needs " + wanted + (atEnd() ? " at its end" : " before " + quote(text.substring(at))));
    }

    /** An error whose cause completes a sentence about the text. */
    BatonException error(String cause) {
        return Tags.error(line, quote(text) + " " + cause);
    }

    static String quote(String text) {
        return "\"" + (text.length() > QUOTED_CHARACTERS ? text.substring(0, QUOTED_CHARACTERS) + "..." : text) + "\"";
    }
}
