package dev.baton.shims.os;

import java.util.function.IntSupplier;

/**
 * A process whose death by a signal can be told from an exit. {@link Process#exitValue()} gives 143 both for TERM and
 * for {@code exit(143)}.
 *
 * @param signal once it has ended, the signal that it died of; 0 if it exited
 */
public record Launched(Process process, IntSupplier signal) {}
