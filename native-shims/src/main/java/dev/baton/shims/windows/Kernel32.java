package dev.baton.shims.windows;

import com.sun.jna.Callback;
import com.sun.jna.Native;
import com.sun.jna.Structure;
import dev.baton.shims.windows.Structures.FileInformation;
import dev.baton.shims.windows.Structures.JobLimits;
import dev.baton.shims.windows.Structures.MemoryCounters;
import dev.baton.shims.windows.Structures.ProcessInformation;
import dev.baton.shims.windows.Structures.SecurityAttributes;
import dev.baton.shims.windows.Structures.StartupInfo;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Raw calls into kernel32, for 64-bit Windows. Handles and pointers are longs. */
final class Kernel32 {
    static final long INVALID = -1;
    static final int GENERIC_READ = 0x80000000;
    static final int GENERIC_WRITE = 0x40000000;
    static final int SYNCHRONIZE = 0x100000;
    static final int QUERY_LIMITED = 0x1000;
    static final int SHARE_ALL = 7;
    static final int OPEN_EXISTING = 3;
    static final int OPEN_ALWAYS = 4;

    static final int FILE_NOT_FOUND = 2;
    static final int PATH_NOT_FOUND = 3;
    static final int ACCESS_DENIED = 5;
    static final int SHARING_VIOLATION = 32;
    static final int INVALID_PARAMETER = 87;
    static final int INVALID_NAME = 123;
    static final int MORE_DATA = 234;

    static final int STD_ERROR = -12;
    static final int FOREVER = -1;

    private static final int FORMAT_MESSAGE_IGNORE_INSERTS = 0x200;
    private static final int FORMAT_MESSAGE_FROM_SYSTEM = 0x1000;

    /** Told of Ctrl-C, a closing console, log-off and shutdown. */
    public interface ControlHandler extends Callback {
        int handle(int event);
    }

    static {
        Native.register(Kernel32.class, "kernel32");
    }

    private Kernel32() {}

    static native long GetCurrentProcess();

    static native int GetCurrentProcessId();

    static native long OpenProcess(int access, int inherit, int pid);

    static native int TerminateProcess(long process, int status);

    static native int GetExitCodeProcess(long process, int[] status);

    static native int GetProcessTimes(long process, long[] created, long[] exited, long[] kernel, long[] user);

    static native int K32GetProcessMemoryInfo(long process, MemoryCounters counters, int size);

    static native int SetPriorityClass(long process, int priorityClass);

    static native int GetPriorityClass(long process);

    static native int CloseHandle(long handle);

    static native int WaitForSingleObject(long handle, int millis);

    static native long GetStdHandle(int which);

    static native int GetConsoleMode(long handle, int[] mode);

    static native int SetConsoleCtrlHandler(ControlHandler handler, int add);

    static native int SetProcessShutdownParameters(int level, int flags);

    static native long CreateFileW(
            char[] name,
            int access,
            int share,
            @Nullable SecurityAttributes security,
            int creation,
            int flags,
            long template);

    static native int GetFileInformationByHandle(long file, FileInformation information);

    static native int FlushFileBuffers(long file);

    static native int MoveFileExW(char[] from, char[] to, int flags);

    static native long OpenFileMappingW(int access, int inherit, char[] name);

    static native long CreateFileMappingW(
            long file, long security, int protection, int sizeHigh, int sizeLow, char[] name);

    static native long MapViewOfFile(long mapping, int access, int offsetHigh, int offsetLow, long size);

    static native long CreateWaitableTimerExW(long security, long name, int flags, int access);

    static native int SetWaitableTimer(long timer, long[] due, int period, long routine, long argument, int resume);

    static native long CreateJobObjectW(long security, long name);

    static native int SetInformationJobObject(long job, int kind, JobLimits information, int size);

    static native int QueryInformationJobObject(long job, int kind, Structure information, int size, long sizeOut);

    static native int AssignProcessToJobObject(long job, long process);

    static native int IsProcessInJob(long process, long job, int[] result);

    static native int TerminateJobObject(long job, int status);

    static native int InitializeProcThreadAttributeList(long list, int count, int flags, long[] size);

    static native int UpdateProcThreadAttribute(
            long list, int flags, long attribute, long value, long size, long previous, long sizeOut);

    static native void DeleteProcThreadAttributeList(long list);

    static native int CreateProcessW(
            char[] program,
            char[] line,
            long processSecurity,
            long threadSecurity,
            int inherit,
            int flags,
            char[] environment,
            char[] directory,
            StartupInfo startup,
            ProcessInformation information);

    static native int ResumeThread(long thread);

    static native int FormatMessageW(
            int flags, long source, int error, int language, char[] text, int size, long arguments);

    static char[] text(Object value) {
        return (value + "\0").toCharArray();
    }

    /** A file's name in the form that may be longer than 260 characters. */
    static char[] path(Path file) {
        String name = file.toAbsolutePath().normalize().toString();
        if (name.length() < 248) {
            return text(name);
        }
        return text(name.startsWith("\\\\") ? "\\\\?\\UNC" + name.substring(1) : "\\\\?\\" + name);
    }

    /** Throws the error of a call that has just returned 0. */
    static long check(long result, String what) throws IOException {
        if (result == 0) {
            throw failure(what, Native.getLastError());
        }
        return result;
    }

    static IOException failure(String what, int error) {
        return new IOException(what + ": " + describe(error));
    }

    /** The exception that the JDK throws for this error on a file. */
    static IOException onFile(Path file, int error) {
        if (isMissing(error)) {
            return new NoSuchFileException(file.toString());
        }
        return error == ACCESS_DENIED
                ? new AccessDeniedException(file.toString())
                : new FileSystemException(file.toString(), null, describe(error));
    }

    static boolean isMissing(int error) {
        return error == FILE_NOT_FOUND || error == PATH_NOT_FOUND;
    }

    static String describe(int error) {
        char[] text = new char[512];
        int length = FormatMessageW(
                FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, 0, error, 0, text, text.length, 0);
        return new String(text, 0, length).strip() + " (error " + error + ")";
    }
}
