package dev.baton.engine.io;

import java.io.IOException;

/** A file was read, and what it holds is wrong. Any other {@link IOException} says nothing about its contents. */
public final class DamagedFileException extends IOException {
    private static final long serialVersionUID = 1;

    public DamagedFileException(String problem) {
        super(problem);
    }
}
