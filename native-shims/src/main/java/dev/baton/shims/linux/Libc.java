package dev.baton.shims.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Raw calls into the C library. The constants are those of x86-64 and ARM64. */
final class Libc {
    static final int SIGHUP = 1;
    static final int SIGINT = 2;
    static final int SIGKILL = 9;
    static final int SIGTERM = 15;
    static final int SIGCONT = 18;
    static final int SIGSTOP = 19;
    static final int SIGTSTP = 20;
    static final int ESRCH = 3;
    static final int EINTR = 4;
    static final int O_CLOEXEC = 0x80000;

    static final NativeLibrary LIBRARY = NativeLibrary.getProcess();

    static {
        Native.register(Libc.class, LIBRARY);
    }

    private Libc() {}

    static native int getpid();

    static native void _exit(int status);

    static native int getpgrp();

    static native int kill(int pid, int signal);

    static native int open(byte[] path, int flags, int mode);

    static native int close(int descriptor);

    static native int isatty(int descriptor);

    static native int fcntl(int descriptor, int command, long argument);

    static native int pipe2(int[] descriptors, int flags);

    static native int syncfs(int descriptor);

    static native int sync_file_range(int descriptor, long offset, long count, int flags);

    static native int prctl(int option, long a, long b, long c, long d);

    static native int getrusage(int who, long[] usage);

    static native int setpriority(int which, int who, int nice);

    static native int prlimit(int pid, int resource, long @Nullable [] replacement, long @Nullable [] old);

    static native int waitid(int kind, int id, int[] information, int options);

    static native int waitpid(int pid, int[] status, int options);

    static native int shmget(int key, long size, int flags);

    static native long shmat(int id, long address, int flags);

    static native long strerror(int error);

    static native int posix_spawn(int[] pid, byte[] path, long actions, long attributes, long argv, long envp);

    static native int posix_spawn_file_actions_init(long actions);

    static native int posix_spawn_file_actions_destroy(long actions);

    static native int posix_spawn_file_actions_adddup2(long actions, int from, int to);

    static native int posix_spawn_file_actions_addclose(long actions, int descriptor);

    static native int posix_spawnattr_init(long attributes);

    static native int posix_spawnattr_setflags(long attributes, short flags);

    static native int posix_spawnattr_setsigdefault(long attributes, long[] signals);

    static byte[] text(Object value) {
        return (value + "\0").getBytes(UTF_8);
    }

    static IOException failure(String what, int error) {
        return new IOException(what + ": " + new Pointer(strerror(error)).getString(0));
    }

    /** Opens a file, close-on-exec. */
    static int openChecked(Path file, int flags) throws IOException {
        int descriptor = open(text(file), flags | O_CLOEXEC, 0666);
        if (descriptor < 0) {
            int error = Native.getLastError();
            throw failure("cannot open " + file, error);
        }
        return descriptor;
    }

    /** User plus system time: of this process for 0, of its reaped children for -1. */
    static double usage(int who) {
        long[] usage = new long[18];
        getrusage(who, usage);
        return usage[0] + usage[2] + (usage[1] + usage[3]) / 1e6;
    }
}
