/** The API's devices, arrays and kernels, over whichever GPU API the device rule picks. */
@NullMarked
package dev.baton.engine.device;

import org.jspecify.annotations.NullMarked;
