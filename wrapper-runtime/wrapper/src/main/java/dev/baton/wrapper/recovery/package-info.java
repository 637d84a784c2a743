/** The job's record, and all that takes a process task through a restart: copies of its files, and the recovery rule's actions. */
@NullMarked
package dev.baton.wrapper.recovery;

import org.jspecify.annotations.NullMarked;
