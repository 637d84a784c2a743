/** What Baton needs from a GPU API. Each object belongs to one thread at a time. */
@NullMarked
package dev.baton.shims.gpu;

import org.jspecify.annotations.NullMarked;
