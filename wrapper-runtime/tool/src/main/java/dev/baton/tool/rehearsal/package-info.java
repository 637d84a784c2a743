/** Runs a job under the stand-in client, through all that a volunteer's computer does to it. */
@NullMarked
package dev.baton.tool.rehearsal;

import org.jspecify.annotations.NullMarked;
