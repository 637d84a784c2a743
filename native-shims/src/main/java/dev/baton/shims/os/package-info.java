/** What Baton needs from an operating system. */
@NullMarked
package dev.baton.shims.os;

import org.jspecify.annotations.NullMarked;
