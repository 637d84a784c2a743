/** Compiles kernels to PTX ahead of time, so that volunteers need no compiler. */
@NullMarked
package dev.baton.tool.ptx;

import org.jspecify.annotations.NullMarked;
