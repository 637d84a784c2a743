/** {@code job.xml}, as immutable records. */
@NullMarked
package dev.baton.runtime.jobxml;

import org.jspecify.annotations.NullMarked;
