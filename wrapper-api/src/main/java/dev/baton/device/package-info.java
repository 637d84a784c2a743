/** The device rule and the restart rule, as pure functions. */
@NullMarked
package dev.baton.device;

import org.jspecify.annotations.NullMarked;
