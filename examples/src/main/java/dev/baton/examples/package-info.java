/** Four short science apps, and plain Java that computes what they should. */
@NullMarked
package dev.baton.examples;

import org.jspecify.annotations.NullMarked;
