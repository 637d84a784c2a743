/** The distribution, and app versions that need no Java on the volunteer's computer. */
@NullMarked
package dev.baton.runtime.packaging;

import org.jspecify.annotations.NullMarked;
