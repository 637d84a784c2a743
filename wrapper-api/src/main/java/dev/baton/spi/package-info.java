/** How the API finds its runtime. Apps do not use this package. */
@NullMarked
package dev.baton.spi;

import org.jspecify.annotations.NullMarked;
