/** The app's side of BOINC's client protocol, shared by the wrapper and linked apps. */
@NullMarked
package dev.baton.engine.client;

import org.jspecify.annotations.NullMarked;
