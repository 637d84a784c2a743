/** For testing apps and jobs: a stand-in for the BOINC client, and generators for property tests. */
@NullMarked
package dev.baton.testkit;

import org.jspecify.annotations.NullMarked;
