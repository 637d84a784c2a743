/** Durable files, Baton's checksummed file format, and the log. */
@NullMarked
package dev.baton.engine.io;

import org.jspecify.annotations.NullMarked;
