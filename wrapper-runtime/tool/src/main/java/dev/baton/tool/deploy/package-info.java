/** Puts a package into a BOINC project's directory, with its plan classes, limits and validator. */
@NullMarked
package dev.baton.tool.deploy;

import org.jspecify.annotations.NullMarked;
