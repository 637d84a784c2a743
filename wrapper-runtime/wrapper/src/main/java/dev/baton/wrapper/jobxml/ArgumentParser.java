package dev.baton.wrapper.jobxml;

import dev.baton.wrapper.jobxml.KernelSpec.Param;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a launch's {@code args}. */
final class ArgumentParser {
    private static final Pattern TYPE = Pattern.compile("([a-z]+)(2|3|4|8|16)?");

    private final Cursor cursor;
    private final Names scope;
    private final Map<String, Argument> named;

    private ArgumentParser(Cursor cursor, Names scope, Map<String, Argument> named) {
        this.cursor = cursor;
        this.scope = scope;
        this.named = named;
    }

    /** {@code named} has the task's buffers, hits and local memory. */
    static List<Argument> read(Cursor cursor, Names scope, Map<String, Argument> named) {
        ArgumentParser parser = new ArgumentParser(cursor, scope, named);
        List<Argument> arguments = new ArrayList<>();
        while (cursor.nextItem()) {
            arguments.add(parser.argument());
        }
        return List.copyOf(arguments);
    }

    private Argument argument() {
        String word = cursor.peek(c -> !Cursor.isSpace(c));
        Argument known = named.get(word);
        if (known != null) {
            cursor.take(word);
            return known;
        }
        if (word.equals("NULL")) {
            cursor.take(word);
            return new Argument.Null();
        }
        return value(false);
    }

    /** A number, a vector or a struct. */
    private Argument value(boolean field) {
        Optional<Param> real = scope.takeReal(cursor);
        if (real.isPresent()) {
            return new Argument.Real(real.get().name(), real.get().type());
        } else if (cursor.sees("$")) {
            Expression whole = ExpressionParser.read(cursor, scope);
            if (field) {
                throw cursor.error("needs a type for a field of the struct, such as int(" + whole.text() + ")");
            }
            return new Argument.Whole(whole, Optional.empty());
        } else if (cursor.open("{")) {
            return new Argument.Compound(false, list("}", () -> value(true)));
        }
        Matcher typeName = TYPE.matcher(cursor.peek(Cursor::isNamePart));
        Optional<NumberType> type = typeName.matches() ? NumberType.named(typeName.group(1)) : Optional.empty();
        if (type.isPresent() && cursor.open(typeName.group() + "(")) {
            int width = typeName.group(2) == null ? 1 : Integer.parseInt(typeName.group(2));
            List<Argument> parts = list(")", () -> number(type.get()));
            if (parts.size() != width && parts.size() != 1) {
                throw cursor.error("gives " + parts.size() + " numbers to " + typeName.group());
            }
            // As in OpenCL C, one number fills a vector.
            return width == 1
                    ? parts.get(0)
                    : new Argument.Compound(true, parts.size() == 1 ? Collections.nCopies(width, parts.get(0)) : parts);
        }
        return literal(cursor.read(c -> !Cursor.isSpace(c) && !(field && (c == ',' || c == '}'))), field);
    }

    private Argument literal(String word, boolean field) {
        return new Argument.Fixed(Literal.parse(word)
                .orElseThrow(() -> Tags.error(
                        cursor.line,
                        (field ? "the field " : "the argument ") + Cursor.quote(word) + " is not "
                                + (field ? "" : "a buffer " + named.keySet() + ", $NAME, ")
                                + "a number such as 3, 3u, 3L, 0.2f or 0.2, a vector such as int2(3, 4) or a struct in { }"
                                + (scope.params().containsKey(word)
                                        ? ": write $" + word + " for the parameter"
                                        : ""))));
    }

    /** The items up to a closing bracket, with commas or spaces between them. */
    private List<Argument> list(String bracket, Supplier<Argument> item) {
        List<Argument> items = new ArrayList<>();
        do {
            cursor.skipSpace();
            items.add(item.get());
        } while (cursor.nextPart(bracket));
        cursor.close(bracket);
        return List.copyOf(items);
    }

    /** A number whose type is written round it. */
    private Argument number(NumberType type) {
        Optional<Param> real = scope.takeReal(cursor);
        if (real.isPresent() && (!type.isReal() || type.compareTo(real.get().type()) < 0)) {
            throw cursor.error("gives the " + real.get().type() + " parameter "
                    + real.get().name() + " as a " + type + ", which cannot hold it");
        } else if (real.isPresent()) {
            return new Argument.Real(real.get().name(), type);
        } else if (cursor.sees("$")) {
            return new Argument.Whole(ExpressionParser.read(cursor, scope), Optional.of(type));
        }
        String word = cursor.read(c -> !Cursor.isSpace(c) && c != ',' && c != ')');
        return new Argument.Fixed(type.box(type.parse(word)
                .orElseThrow(() -> cursor.error("has " + Cursor.quote(word) + ", which is not " + type.wanted()))));
    }
}
