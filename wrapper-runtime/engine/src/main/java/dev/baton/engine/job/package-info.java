/** The engine behind the public API, for linked apps and kernel tasks alike. */
@NullMarked
package dev.baton.engine.job;

import org.jspecify.annotations.NullMarked;
