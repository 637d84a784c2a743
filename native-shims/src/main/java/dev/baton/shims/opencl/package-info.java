/** OpenCL, through JOCL. Return codes are checked here, as JOCL's exception switch belongs to the app. */
@NullMarked
package dev.baton.shims.opencl;

import org.jspecify.annotations.NullMarked;
