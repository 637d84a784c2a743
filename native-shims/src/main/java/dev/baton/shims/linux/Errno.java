package dev.baton.shims.linux;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** The C library's error numbers, and the one place where they become exceptions. */
final class Errno {
    static final int EPERM = 1;
    static final int ENOENT = 2;
    static final int ESRCH = 3;
    static final int EINTR = 4;
    static final int E2BIG = 7;
    static final int ENOEXEC = 8;
    static final int EACCES = 13;
    static final int ENOTDIR = 20;
    static final int EISDIR = 21;
    static final int EINVAL = 22;
    static final int ENAMETOOLONG = 36;
    static final int ENOSYS = 38;
    static final int ELOOP = 40;
    static final int ELIBBAD = 80;
    static final int ENOTSUP = 95;

    private Errno() {}

    /** The error of this thread's latest native call. */
    static int last() {
        return Native.getLastError();
    }

    static String text(int error) {
        return new Pointer(Libc.strerror(error)).getString(0);
    }

    /** The exception that the JDK throws for this error on a file. */
    static IOException onFile(Object file, int error) {
        return switch (error) {
            case ENOENT -> new NoSuchFileException(file.toString());
            case EACCES -> new AccessDeniedException(file.toString());
            default -> new FileSystemException(file.toString(), null, text(error));
        };
    }

    static IOException failure(String what, int error) {
        return new IOException(what + ": " + text(error));
    }
}
