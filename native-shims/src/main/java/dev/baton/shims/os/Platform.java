package dev.baton.shims.os;

import dev.baton.shims.linux.LinuxPlatform;
import dev.baton.shims.windows.WindowsPlatform;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The operating system's services that the JDK does not offer. */
public interface Platform {
    /** The one that this JVM runs on. */
    static Platform current() {
        return File.separatorChar == '\\' ? WindowsPlatform.INSTANCE : LinuxPlatform.INSTANCE;
    }

    /** Loads the native bindings on another core, while the caller gets on with what needs none. */
    static void loadInBackground() {
        Thread thread = new Thread("baton-load") {
            @Override
            public void run() {
                current().pid();
            }
        };
        thread.setDaemon(true);
        try {
            thread.start();
        } catch (OutOfMemoryError noThread) {
            // The first caller that needs the bindings loads them.
        }
    }

    long pid();

    /** User and system time of this process. */
    double cpuSeconds();

    /** The most memory that a process has had resident, in bytes; 0 if it has gone or is hidden from this user. */
    long peakMemory(long pid);

    /** Attaches a System V segment, if there is one with this key. */
    Optional<ByteBuffer> attachSegment(int key, int size) throws IOException;

    /** Opens or creates a named mapping, where the system has them. It lasts as long as this process. */
    Optional<ByteBuffer> namedMapping(String name, int size, boolean create) throws IOException;

    /** Takes a lock that ends with this process, unless another holds it. */
    Optional<Closeable> tryLock(Path file) throws IOException;

    /** A test of whether that process still exists. */
    BooleanSupplier watch(long pid);

    /** Runs the action, in place of exiting, when the user or the system asks this process to end. */
    void onTermination(Runnable action);

    /** Ends this process at once. It waits for no thread and runs no driver's exit code, which may hang or crash. */
    void exitNow(int status);

    /** Whether this process's standard error already goes to that file. */
    boolean errorsGoTo(Path file) throws IOException;

    /** Whether standard error is a terminal. */
    boolean errorsGoToTerminal();

    /** Sleeps for close to this long, however coarse the system's default timer is. */
    void sleep(long nanos);

    /** Renames a file or directory in one step, over any file that is there. */
    void replace(Path from, Path to) throws IOException;

    /** Makes a directory's entries durable, where the file system has a way to. */
    void syncDirectory(Path directory) throws IOException;

    /** Makes all files below these directories durable, or at least those changed since the given time. */
    void syncChanges(List<Path> directories, long sinceMillis) throws IOException;

    /** Has the disk start on what has been written to a file, so that a later sync has less to wait for. */
    default void startWriting(Path file) throws IOException {}

    /** A value that changes with every write to the file, even while it is open; empty if there is no file. */
    Optional<String> stampOf(Path file) throws IOException;

    /** A path as the system has it, which {@code toString()} loses if it is not text. On Windows it is UTF-8. */
    byte[] nameBytes(Path path);

    /** The path that has these {@link #nameBytes}. */
    Path pathOf(byte[] name);

    /** Whether any user may make symbolic links. */
    boolean hasSymbolicLinks();

    /** A file's permission bits; 0644 where there are none. */
    int mode(Path file) throws IOException;

    /** Sets a file's permission bits, where there are any. */
    void setMode(Path file, int mode) throws IOException;

    /** Sets the time of a file's last change, in milliseconds since 1970. */
    default void setModified(Path file, long millis) throws IOException {
        Files.setLastModifiedTime(file, FileTime.fromMillis(millis));
    }

    /** Compares the names of environment variables as the system does. */
    Comparator<String> variableNames();

    /** The file name of a program: with {@code .exe} where that is needed. */
    String programName(String name);

    /** How a C program, such as one that started this process, turns a file's name into bytes. */
    default Charset fileNames() {
        return StandardCharsets.UTF_8;
    }

    /** Starts keeping track of child processes. The action runs whenever one that was started exits. */
    ProcessFamily newFamily(Runnable onExit) throws IOException;

    /** Starts a process that belongs to no family. It has no input, its output is discarded and its errors are logged. */
    Launched launch(List<String> command, Map<String, Optional<String>> environment, Path directory, Path log)
            throws IOException;

    /** The ids of a process and of all its descendants. */
    default List<Long> withDescendants(ProcessHandle process) throws IOException {
        return Stream.concat(Stream.of(process), process.descendants())
                .map(ProcessHandle::pid)
                .toList();
    }

    /** The address space that a process has reserved, in bytes; 0 if it has gone, and where that is not counted as swap. */
    long virtualSize(long pid) throws IOException;

    /** Whether a process whose {@link #virtualSize} counts has mapped a file whose path contains one of these texts. */
    boolean hasLoaded(long pid, List<String> texts) throws IOException;
}
