/** Decides whether two results agree, for {@code baton compare}, a rehearsal and a server's validator. */
@NullMarked
package dev.baton.tool.compare;

import org.jspecify.annotations.NullMarked;
