package dev.baton.wrapper.jobxml;

import dev.baton.wrapper.jobxml.KernelSpec.Param;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A program's {@code <build_options>}. Only numbers go into them, so a command line can never add an option.
 *
 * @param text how they are written
 * @param pieces the text before each number, and then the rest
 * @param numbers each an {@link Argument.Whole} or an {@link Argument.Real}
 */
public record BuildOptions(String text, List<String> pieces, List<Argument> numbers) {
    static BuildOptions read(String text, int line, Names scope) {
        Cursor cursor = new Cursor(text, line);
        List<String> pieces = new ArrayList<>();
        List<Argument> numbers = new ArrayList<>();
        StringBuilder piece = new StringBuilder(cursor.read(c -> c != '$'));
        while (!cursor.atEnd()) {
            // Compilers allow a dollar sign in a name.
            if (cursor.take("$$") || (scope.params().isEmpty() && !cursor.sees("$(") && cursor.take("$"))) {
                piece.append('$');
            } else {
                Optional<Param> real = scope.takeReal(cursor);
                numbers.add(
                        real.isPresent()
                                ? new Argument.Real(
                                        real.get().name(), real.get().type())
                                : new Argument.Whole(ExpressionParser.read(cursor, scope), Optional.empty()));
                pieces.add(piece.toString());
                piece.setLength(0);
            }
            piece.append(cursor.read(c -> c != '$'));
        }
        pieces.add(piece.toString());
        return new BuildOptions(text, List.copyOf(pieces), List.copyOf(numbers));
    }
}
