/** The {@code baton} tool. */
@NullMarked
package dev.baton.runtime.commands;

import org.jspecify.annotations.NullMarked;
