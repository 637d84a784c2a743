/** The distribution, and app versions that need no Java on the volunteer's computer. */
@NullMarked
package dev.baton.tool.packaging;

import org.jspecify.annotations.NullMarked;
