package dev.baton.shims.os;

import java.io.IOException;

/** A command that would not start however often it was tried, such as one whose program or input is missing. */
public final class UnrunnableException extends IOException {
    private static final long serialVersionUID = 1;

    public UnrunnableException(String message) {
        super(message);
    }
}
