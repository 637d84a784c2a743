package dev.baton.tool.packaging;

import java.nio.file.Path;
import java.util.Map;

/**
 * A runtime in an archive beside a launcher.
 *
 * @param name the archive's physical name without its ending, which is also that of the folder it is unpacked into
 * @param files those that a start checks, by their paths in the archive
 * @param feature its JDK's feature version
 * @param classList the physical name of the list for its class archives; empty on Windows, which has none
 * @param archives the paths of those archives, each with the number of that list's lines that it is made from
 */
record PackedRuntime(
        String name, Map<String, Path> files, int feature, String classList, Map<String, Integer> archives) {}
