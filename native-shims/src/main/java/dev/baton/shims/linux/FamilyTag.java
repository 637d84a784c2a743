package dev.baton.shims.linux;

import java.io.IOException;
import java.util.Optional;
import java.util.Random;

/**
 * A number that every descendant of a process inherits, however it detaches. It is kept in the soft limit on file
 * locks, which Linux passes on but does not enforce. Its high bits name a family, and its low bits count the family's
 * children.
 */
record FamilyTag(long value) {
    private static final int RLIMIT_LOCKS = 10;
    private static final int CHILD_BITS = 20;
    private static final int THIS_PROCESS = 0;

    // The fields of struct rlimit.
    private static final int RLIM_CUR = 0;
    private static final int RLIM_MAX = 1;

    static FamilyTag newFamily() {
        return new FamilyTag(1L << 62 | new Random().nextLong() >>> 2 >>> CHILD_BITS << CHILD_BITS);
    }

    /** A process's tag; empty if the process has gone or is another user's, or the system has no such limit. */
    static Optional<FamilyTag> of(int pid) throws IOException {
        long[] limit = new long[2];
        return succeeded(Libc.prlimit(pid, RLIMIT_LOCKS, null, limit))
                ? Optional.of(new FamilyTag(limit[RLIM_CUR]))
                : Optional.empty();
    }

    FamilyTag next() {
        return new FamilyTag(value + 1);
    }

    long family() {
        return value >>> CHILD_BITS;
    }

    boolean isOn(int pid) throws IOException {
        Optional<FamilyTag> found = of(pid);
        return found.isPresent() && found.get().value == value;
    }

    /**
     * Gives it to this process, and so to the children that it starts from now on. Returns the tag that it replaced;
     * empty where the limit may not be changed, and descendants are then known by their parents alone.
     */
    Optional<FamilyTag> applyToThisProcess() throws IOException {
        long[] old = new long[2];
        if (!succeeded(Libc.prlimit(THIS_PROCESS, RLIMIT_LOCKS, null, old))) {
            return Optional.empty();
        }
        long[] limit = new long[2];
        limit[RLIM_CUR] = value;
        limit[RLIM_MAX] = old[RLIM_MAX];
        return succeeded(Libc.prlimit(THIS_PROCESS, RLIMIT_LOCKS, limit, null))
                ? Optional.of(new FamilyTag(old[RLIM_CUR]))
                : Optional.empty();
    }

    private static boolean succeeded(int result) throws IOException {
        int error = result == 0 ? 0 : Errno.last();
        return switch (error) {
            case 0 -> true;
            case Errno.ESRCH, Errno.EPERM, Errno.EACCES, Errno.EINVAL, Errno.ENOSYS -> false;
            default -> throw Errno.failure("cannot reach a process's limits", error);
        };
    }
}
