/** What becomes of a job that meets trouble, as pure functions. */
@NullMarked
package dev.baton.rules;

import org.jspecify.annotations.NullMarked;
