/** Linux, through the C library and {@code /proc}. */
@NullMarked
package dev.baton.shims.linux;

import org.jspecify.annotations.NullMarked;
