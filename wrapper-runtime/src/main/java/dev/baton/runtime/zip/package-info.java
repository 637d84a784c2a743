/** A job's input and output zips. */
@NullMarked
package dev.baton.runtime.zip;

import org.jspecify.annotations.NullMarked;
