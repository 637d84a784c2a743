package dev.baton.engine.client;

import dev.baton.BatonException;
import dev.baton.Version;
import dev.baton.device.CommandLineParts;
import dev.baton.engine.io.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A command line, with Baton's own {@code --api-version V} taken out.
 *
 * @param all the rest, as the device rule needs them
 */
public record Arguments(List<String> all, Optional<Version> apiVersion) {
    /** The property in which a launcher declares the app version's {@code api_version}. */
    public static final String DECLARED = "baton.api.version";

    public static Arguments parse(List<String> given) {
        List<String> rest = new ArrayList<>();
        String version = System.getProperty(DECLARED, "");
        CommandLineParts parts = CommandLineParts.of(given);
        List<String> own = parts.own();
        for (int i = 0; i < own.size(); i++) {
            if (!own.get(i).equals("--api-version")) {
                rest.add(own.get(i));
            } else if (++i < own.size()) {
                version = own.get(i);
            } else {
                throw new BatonException("--api-version needs a value, such as 7.5.0");
            }
        }
        return new Arguments(
                parts.withOwn(rest), version.isEmpty() ? Optional.empty() : Optional.of(Version.parse(version)));
    }

    /** A short name for the work that an app's arguments ask for. The client may change the thread count between starts. */
    public static String digest(List<String> arguments) {
        return Text.digest(without("--nthreads", arguments));
    }

    /** A list without each use of a flag and its value. */
    public static List<String> without(String flag, List<String> arguments) {
        List<String> rest = new ArrayList<>();
        for (int i = 0; i < arguments.size(); i++) {
            if (arguments.get(i).equals(flag) && i + 1 < arguments.size()) {
                i++;
            } else {
                rest.add(arguments.get(i));
            }
        }
        return List.copyOf(rest);
    }
}
