/** Compiled kernels, kept between starts and shared by a project's jobs. */
@NullMarked
package dev.baton.engine.cache;

import org.jspecify.annotations.NullMarked;
