package dev.baton.shims.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Raw calls into the C library. The constants are those of x86-64 and ARM64. */
final class Libc {
    static final int SIGHUP = 1;
    static final int SIGINT = 2;
    static final int SIGQUIT = 3;
    static final int SIGKILL = 9;
    static final int SIGTERM = 15;
    static final int SIGCHLD = 17;
    static final int SIGCONT = 18;
    static final int SIGSTOP = 19;
    static final int SIGTSTP = 20;
    static final int F_OK = 0;
    static final int WNOHANG = 1;
    static final int RUSAGE_SELF = 0;
    static final int RUSAGE_CHILDREN = -1;
    static final int AT_FDCWD = -100;
    static final long UTIME_OMIT = (1 << 30) - 2;
    static final int O_CLOEXEC = 0x80000;

    // The fields of struct rusage, counted in longs. JNA's Structure would add its reflection to every start.
    private static final int UTIME_SECONDS = 0;
    private static final int UTIME_MICROS = 1;
    private static final int STIME_SECONDS = 2;
    private static final int STIME_MICROS = 3;
    private static final int RUSAGE_LONGS = 18;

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

    static native long read(int descriptor, byte[] buffer, long count);

    static native int access(byte[] path, int mode);

    static native int chmod(byte[] path, int mode);

    static native int utimensat(int directory, byte[] path, long[] times, int flags);

    static native int fsync(int descriptor);

    static native int ioctl(int descriptor, long request, long argument);

    static native long signal(int signal, long handler);

    static native int close(int descriptor);

    static native int isatty(int descriptor);

    static native int fcntl(int descriptor, int command, long argument);

    static native int pipe2(int[] descriptors, int flags);

    static native void sync();

    static native int syncfs(int descriptor);

    static native int sync_file_range(int descriptor, long offset, long count, int flags);

    static native int prctl(int option, long a, long b, long c, long d);

    static native int getrusage(int who, long[] usage);

    static native int setpriority(int which, int who, int nice);

    static native int prlimit(int pid, int resource, long @Nullable [] replacement, long @Nullable [] old);

    static native int waitid(int kind, int id, byte[] information, int options);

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

    static byte[] path(Path file) {
        byte[] name = RawPaths.bytes(file);
        return Arrays.copyOf(name, name.length + 1);
    }

    /** Signals a process, unless it has gone or has become another user's. */
    static void send(int pid, int signal) throws IOException {
        if (kill(pid, signal) != 0 && Errno.last() != Errno.ESRCH && Errno.last() != Errno.EPERM) {
            throw Errno.failure("cannot signal process " + pid, Errno.last());
        }
    }

    /** User plus system time, of this process or of its reaped children. */
    static double cpuSeconds(int who) {
        long[] usage = new long[RUSAGE_LONGS];
        if (getrusage(who, usage) != 0) {
            throw new UncheckedIOException(Errno.failure("cannot read the CPU time", Errno.last()));
        }
        return usage[UTIME_SECONDS] + usage[STIME_SECONDS] + (usage[UTIME_MICROS] + usage[STIME_MICROS]) / 1e6;
    }
}
