/** {@code job.xml}, as immutable records. */
@NullMarked
package dev.baton.wrapper.jobxml;

import org.jspecify.annotations.NullMarked;
