package dev.baton.tool.compare;

import java.io.IOException;
import java.io.InputStream;

/** A file or a zip's entry, which can be read more than once. */
@FunctionalInterface
interface Contents {
    /** How many bytes are held at a time. Every element's size divides it. */
    int BLOCK = 1 << 16;

    InputStream open() throws IOException;
}
