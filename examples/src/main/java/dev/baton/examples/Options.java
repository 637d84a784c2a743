package dev.baton.examples;

import dev.baton.BatonException;
import dev.baton.Job;
import java.util.List;

/** The examples' command lines: pairs such as {@code --steps 100}. */
final class Options {
    private Options() {}

    /** The positive number after a flag, or the fallback if the flag is not there. */
    static int number(Job job, String flag, int fallback) {
        List<String> words = job.arguments();
        int at = words.indexOf(flag);
        if (at < 0) {
            return fallback;
        } else if (at + 1 == words.size() || !words.get(at + 1).matches("[1-9][0-9]{0,8}")) {
            throw new BatonException(flag + " needs a number from 1 to 999999999");
        }
        return Integer.parseInt(words.get(at + 1));
    }
}
