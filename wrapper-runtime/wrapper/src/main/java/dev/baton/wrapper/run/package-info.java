/** {@code baton-wrapper}: runs a {@code job.xml}. */
@NullMarked
package dev.baton.wrapper.run;

import org.jspecify.annotations.NullMarked;
