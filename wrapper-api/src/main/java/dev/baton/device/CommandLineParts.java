package dev.baton.device;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A job's command line, split at the first {@code --passthrough_child}.
 *
 * @param own the arguments before it, which are for Baton
 * @param passedOn the arguments after it, which are for the tasks; empty if the flag is not there
 */
public record CommandLineParts(List<String> own, Optional<List<String>> passedOn) {
    private static final String FLAG = "--passthrough_child";

    /** Splits a command line. */
    public static CommandLineParts of(List<String> arguments) {
        int at = arguments.indexOf(FLAG);
        return at < 0
                ? new CommandLineParts(List.copyOf(arguments), Optional.empty())
                : new CommandLineParts(
                        List.copyOf(arguments.subList(0, at)),
                        Optional.of(List.copyOf(arguments.subList(at + 1, arguments.size()))));
    }

    /** The whole command line, with other arguments in place of Baton's own. */
    public List<String> withOwn(List<String> replacement) {
        List<String> all = new ArrayList<>(replacement);
        if (passedOn.isPresent()) {
            all.add(FLAG);
            all.addAll(passedOn.get());
        }
        return List.copyOf(all);
    }
}
