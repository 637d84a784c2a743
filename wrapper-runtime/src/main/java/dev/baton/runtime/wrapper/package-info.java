/** {@code baton-wrapper}: runs a {@code job.xml}. */
@NullMarked
package dev.baton.runtime.wrapper;

import org.jspecify.annotations.NullMarked;
