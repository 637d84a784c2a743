/** A job's input and output zips. */
@NullMarked
package dev.baton.wrapper.zip;

import org.jspecify.annotations.NullMarked;
