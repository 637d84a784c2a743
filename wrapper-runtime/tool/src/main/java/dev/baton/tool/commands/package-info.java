/** The {@code baton} tool. */
@NullMarked
package dev.baton.tool.commands;

import org.jspecify.annotations.NullMarked;
