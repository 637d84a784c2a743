/** Process tasks: their commands, their supervision, and their restarts on another GPU. */
@NullMarked
package dev.baton.wrapper.process;

import org.jspecify.annotations.NullMarked;
