package dev.baton.engine.io;

/** This release of Baton. A test keeps it equal to the build's version. */
public final class Release {
    public static final String VERSION = "0.1.0";

    private Release() {}
}
