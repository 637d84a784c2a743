/** Kernel tasks: a small client of the public API. */
@NullMarked
package dev.baton.runtime.kernel;

import org.jspecify.annotations.NullMarked;
