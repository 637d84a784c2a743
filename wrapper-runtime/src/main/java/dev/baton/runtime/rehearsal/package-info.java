/** Runs a job under the stand-in client, through all that a volunteer's computer does to it. */
@NullMarked
package dev.baton.runtime.rehearsal;

import org.jspecify.annotations.NullMarked;
