/** Checkpoint files: copied aside quickly, written in the background, and checked before they are believed. */
@NullMarked
package dev.baton.engine.checkpoint;

import org.jspecify.annotations.NullMarked;
