/** Compiled kernels, kept between starts and shared by a project's jobs. */
@NullMarked
package dev.baton.runtime.cache;

import org.jspecify.annotations.NullMarked;
