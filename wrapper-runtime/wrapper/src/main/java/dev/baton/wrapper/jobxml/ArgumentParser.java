package dev.baton.wrapper.jobxml;

import dev.baton.wrapper.jobxml.KernelSpec.Param;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a launch's {@code args}. */
final class ArgumentParser {
    private final Cursor cursor;
    private final Names scope;
    private final Map<String, Argument> named;

    private ArgumentParser(Cursor cursor, Names scope, Map<String, Argument> named) {
        this.cursor = cursor;
        this.scope = scope;
        this.named = named;
    }

    /** {@code named} has the task's buffers and local memory. */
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
        Optional<Param> real = scope.takeReal(cursor);
        if (real.isPresent()) {
            return new Argument.Real(real.get().name(), real.get().type());
        } else if (cursor.sees("$")) {
            return new Argument.Whole(ExpressionParser.read(cursor, scope), Optional.empty());
        }
        String typeName = cursor.peek(Cursor::isNamePart);
        Optional<NumberType> type = NumberType.named(typeName);
        if (type.isPresent() && cursor.open(typeName + "(")) {
            Argument number = number(type.get());
            cursor.close(")");
            return number;
        }
        cursor.take(word);
        return new Argument.Fixed(Literal.parse(word)
                .orElseThrow(() -> Tags.error(
                        cursor.line,
                        "the argument " + Cursor.quote(word) + " is not a buffer " + named.keySet()
                                + ", $STEP or a number such as 3, 3u, 3L, 0.2f or 0.2"
                                + (scope.params().containsKey(word)
                                        ? ": write $" + word + " for the parameter"
                                        : ""))));
    }

    /** A number whose type is written round it. */
    private Argument number(NumberType type) {
        Optional<Param> real = scope.takeReal(cursor.skipSpace());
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
