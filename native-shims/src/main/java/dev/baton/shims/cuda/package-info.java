/** CUDA, through JCuda's driver API, and NVRTC through JNA. JCuda is loaded only where there is a driver. */
@NullMarked
package dev.baton.shims.cuda;

import org.jspecify.annotations.NullMarked;
