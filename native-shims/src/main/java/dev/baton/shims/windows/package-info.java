/** Windows, through kernel32. Processes are known by handle, never by an id that could be used again. */
@NullMarked
package dev.baton.shims.windows;

import org.jspecify.annotations.NullMarked;
