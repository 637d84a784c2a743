package dev.baton.wrapper.jobxml;

import java.util.List;
import java.util.OptionalInt;
import java.util.Set;

/**
 * A {@code <task>}. Texts are as written, with their macros, and empty where the tag is absent.
 *
 * @param timeLimit seconds; 0 for none
 * @param priority from 1 to 5
 * @param deviceFiles patterns for the files that are compiled for one model and driver
 */
public record ProcessSpec(
        int line,
        String digest,
        String application,
        String commandLine,
        String execDir,
        List<String> setenv,
        String stdin,
        String stdout,
        String stderr,
        String checkpointFile,
        String fractionFile,
        double weight,
        double timeLimit,
        OptionalInt priority,
        List<String> deviceFiles,
        Set<Flag> flags)
        implements TaskSpec {
    /** The tags that are either there or not. */
    public enum Flag {
        DAEMON,
        APPEND_CMDLINE_ARGS,
        MULTI_PROCESS,
        FORWARD_SLASHES,
        WAIT_FOR_CHILDREN,
        DEVICE_BOUND
    }

    public boolean has(Flag flag) {
        return flags.contains(flag);
    }

    /** Whether any text that takes macros has this one. */
    public boolean mentions(String macro) {
        return (application + " " + commandLine + " " + execDir + " " + String.join(" ", setenv)).contains(macro);
    }
}
