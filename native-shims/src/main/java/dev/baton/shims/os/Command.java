package dev.baton.shims.os;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A process to start.
 *
 * @param program an absolute path; there is no search and no shell
 * @param arguments the arguments, for systems that pass a list
 * @param line the same arguments, for systems that pass one string
 * @param environment changes to the inherited environment; an empty value removes the variable
 * @param stdin a file to read, or else the parent's standard input
 * @param stdout a file to append to; without one, the parent's standard output on Linux and the log on Windows
 * @param stderr a file to append to, or else the log
 */
public record Command(
        Path program,
        List<String> arguments,
        String line,
        Map<String, Optional<String>> environment,
        Path directory,
        Optional<Path> stdin,
        Optional<Path> stdout,
        Optional<Path> stderr,
        Path log,
        Priority priority) {}
