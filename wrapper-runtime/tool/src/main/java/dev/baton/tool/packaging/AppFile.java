package dev.baton.tool.packaging;

import java.nio.file.Path;

/**
 * A file that a job sees in its slot.
 *
 * @param copied whether the client copies it there; otherwise it is behind a soft link
 */
public record AppFile(String logicalName, Path source, boolean copied) {}
