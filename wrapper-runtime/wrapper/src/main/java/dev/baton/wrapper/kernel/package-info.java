/** Kernel tasks: a small client of the public API. */
@NullMarked
package dev.baton.wrapper.kernel;

import org.jspecify.annotations.NullMarked;
