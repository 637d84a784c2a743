/** The engine behind the public API, for linked apps and kernel tasks alike. */
@NullMarked
package dev.baton.runtime.job;

import org.jspecify.annotations.NullMarked;
