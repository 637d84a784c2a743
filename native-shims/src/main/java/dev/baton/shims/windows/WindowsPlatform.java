package dev.baton.shims.windows;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import dev.baton.shims.os.Launched;
import dev.baton.shims.os.Platform;
import dev.baton.shims.os.ProcessFamily;
import dev.baton.shims.windows.Structures.FileInformation;
import dev.baton.shims.windows.Structures.MemoryCounters;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** {@link Platform} on Windows. */
public final class WindowsPlatform implements Platform {
    public static final Platform INSTANCE = new WindowsPlatform();

    private static final int FILE_READ_ATTRIBUTES = 0x80;
    private static final int ALSO_DIRECTORIES = 0x02000000;
    private static final int MAP_ALL = 0xF001F;
    private static final int READ_WRITE = 4;
    private static final int REPLACE_AND_WRITE_THROUGH = 0x1 | 0x8;
    private static final int CLOSE_EVENT = 2;
    private static final int HIGH_RESOLUTION = 2;
    private static final int TIMER_ALL = 0x1F0003;

    /** File systems keep times to as little as two seconds. */
    private static final long TIME_SLACK_MILLIS = 2500;

    /** Windows writes changed data out by itself well within this time. */
    private static final long WRITE_BACK_MILLIS = 120_000;

    /** Processes are shut down from the highest level to the lowest, and tasks have 0x280. */
    private static final int BEFORE_TASKS = 0x300;

    private static final Path RUNTIME = Path.of(System.getProperty("java.home"));

    private static final ThreadLocal<Long> TIMER =
            ThreadLocal.withInitial(() -> Kernel32.CreateWaitableTimerExW(0, 0, HIGH_RESOLUTION, TIMER_ALL));

    /** Kept so that the collector leaves them, as Windows holds only their addresses. */
    private final List<Kernel32.ControlHandler> handlers = new CopyOnWriteArrayList<>();

    private WindowsPlatform() {}

    @Override
    public long pid() {
        return Kernel32.GetCurrentProcessId();
    }

    @Override
    public double cpuSeconds() {
        long[] kernel = new long[1];
        long[] user = new long[1];
        if (Kernel32.GetProcessTimes(Kernel32.GetCurrentProcess(), new long[1], new long[1], kernel, user) == 0) {
            throw new UncheckedIOException(Kernel32.failure("cannot read the CPU time", Native.getLastError()));
        }
        return (kernel[0] + user[0]) / 1e7;
    }

    @Override
    public long peakMemory(long pid) {
        long process = Kernel32.OpenProcess(Kernel32.QUERY_LIMITED, 0, (int) pid);
        MemoryCounters counters = new MemoryCounters();
        boolean read = process != 0 && Kernel32.K32GetProcessMemoryInfo(process, counters, counters.size()) != 0;
        int error = Native.getLastError();
        Kernel32.CloseHandle(process);
        if (!read && error != Kernel32.INVALID_PARAMETER && error != Kernel32.ACCESS_DENIED) {
            throw new UncheckedIOException(Kernel32.failure("cannot read the memory of process " + pid, error));
        }
        return counters.peakWorkingSetSize;
    }

    @Override
    public boolean hasLoaded(long pid, List<String> texts) {
        return false;
    }

    @Override
    public long virtualSize(long pid) {
        return 0;
    }

    @Override
    public Optional<ByteBuffer> attachSegment(int key, int size) {
        return Optional.empty();
    }

    @Override
    public Optional<ByteBuffer> namedMapping(String name, int size, boolean create) throws IOException {
        // Most users may not make a global name, so an error counts only if the local name fails too.
        int error = 0;
        for (String full : List.of("Global\\" + name, name)) {
            long mapping = create
                    ? Kernel32.CreateFileMappingW(Kernel32.INVALID, 0, READ_WRITE, 0, size, Kernel32.text(full))
                    : Kernel32.OpenFileMappingW(MAP_ALL, 0, Kernel32.text(full));
            if (mapping != 0) {
                long address =
                        Kernel32.check(Kernel32.MapViewOfFile(mapping, MAP_ALL, 0, 0, size), "cannot map " + full);
                return Optional.of(new Pointer(address).getByteBuffer(0, size));
            } else if (!Kernel32.isMissing(Native.getLastError())) {
                error = Native.getLastError();
            }
        }
        if (error != 0) {
            throw Kernel32.failure("cannot open the shared memory " + name, error);
        }
        return Optional.empty();
    }

    @Override
    public Optional<Closeable> tryLock(Path file) throws IOException {
        long handle =
                Kernel32.CreateFileW(Kernel32.path(file), Kernel32.GENERIC_WRITE, 0, null, Kernel32.OPEN_ALWAYS, 0, 0);
        if (handle != Kernel32.INVALID) {
            // Closing twice would close whatever has been given the same number since.
            AtomicLong held = new AtomicLong(handle);
            return Optional.of(() -> Kernel32.CloseHandle(held.getAndSet(0)));
        } else if (Native.getLastError() == Kernel32.SHARING_VIOLATION) {
            return Optional.empty();
        }
        throw Kernel32.onFile(file, Native.getLastError());
    }

    @Override
    public BooleanSupplier watch(long pid) {
        long process = Kernel32.OpenProcess(Kernel32.SYNCHRONIZE, 0, (int) pid);
        if (process != 0) {
            return () -> Kernel32.WaitForSingleObject(process, 0) != 0;
        }
        int first = Native.getLastError();
        return () -> {
            long other = Kernel32.OpenProcess(Kernel32.SYNCHRONIZE, 0, (int) pid);
            if (other == 0) {
                // A process of another account cannot be opened. Only this error says that there is none.
                return Native.getLastError() != Kernel32.INVALID_PARAMETER;
            }
            boolean idReused = first == Kernel32.ACCESS_DENIED || first == Kernel32.INVALID_PARAMETER;
            boolean running = !idReused && Kernel32.WaitForSingleObject(other, 0) != 0;
            Kernel32.CloseHandle(other);
            return running;
        };
    }

    @Override
    public void onTermination(Runnable action) {
        // After a close, a log-off or a shutdown, Windows ends the process as soon as it has its answer.
        Runnable lastAction = () -> {
            action.run();
            Kernel32.WaitForSingleObject(Kernel32.GetCurrentProcess(), Kernel32.FOREVER);
        };
        Kernel32.ControlHandler handler = event -> {
            (event >= CLOSE_EVENT ? lastAction : action).run();
            return 1;
        };
        handlers.add(handler);
        Kernel32.SetConsoleCtrlHandler(handler, 1);
        Kernel32.SetProcessShutdownParameters(BEFORE_TASKS, 0);
        Thread listener = new Thread(() -> SessionEnd.listen(lastAction), "baton-session-end");
        listener.setDaemon(true);
        listener.start();
    }

    @Override
    public void exitNow(int status) {
        Kernel32.TerminateProcess(Kernel32.GetCurrentProcess(), status);
    }

    @Override
    public boolean errorsGoTo(Path file) throws IOException {
        FileInformation errors = new FileInformation();
        // This fails for what is not a file, such as a console.
        if (Kernel32.GetFileInformationByHandle(Kernel32.GetStdHandle(Kernel32.STD_ERROR), errors) == 0) {
            return false;
        }
        return describe(file)
                .filter(named -> errors.volumeSerialNumber == named.volumeSerialNumber
                        && errors.indexHigh == named.indexHigh
                        && errors.indexLow == named.indexLow)
                .isPresent();
    }

    @Override
    public boolean errorsGoToTerminal() {
        return Kernel32.GetConsoleMode(Kernel32.GetStdHandle(Kernel32.STD_ERROR), new int[1]) != 0;
    }

    /** The default timer ticks every 15.6 ms. Before Windows 10 1803 there is no finer one to ask for. */
    @Override
    public void sleep(long nanos) {
        long timer = TIMER.get();
        if (timer != 0 && Kernel32.SetWaitableTimer(timer, new long[] {-nanos / 100}, 0, 0, 0, 0) != 0) {
            Kernel32.WaitForSingleObject(timer, Kernel32.FOREVER);
        } else {
            LockSupport.parkNanos(nanos);
        }
    }

    @Override
    public void replace(Path from, Path to) throws IOException {
        if (Kernel32.MoveFileExW(Kernel32.path(from), Kernel32.path(to), REPLACE_AND_WRITE_THROUGH) == 0) {
            int error = Native.getLastError();
            String cause = "cannot rename: " + Kernel32.describe(error);
            throw Kernel32.isMissing(error)
                    ? new NoSuchFileException(from.toString(), to.toString(), cause)
                    : new FileSystemException(from.toString(), to.toString(), cause);
        }
    }

    @Override
    public void syncDirectory(Path directory) {
        // Renames are written through, and NTFS logs a new entry with its file.
    }

    /**
     * Only an administrator can flush a volume, so this flushes files. That needs them open for writing, which keeps
     * another job from loading one as a program. So it leaves out all that it can: old files and shared programs.
     */
    @Override
    public void syncChanges(List<Path> directories, long sinceMillis) throws IOException {
        long since = Math.max(sinceMillis - TIME_SLACK_MILLIS, System.currentTimeMillis() - WRITE_BACK_MILLIS);
        SimpleFileVisitor<Path> syncer = new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes found) throws IOException {
                String name = file.toString().toLowerCase(Locale.ROOT);
                boolean sharedProgram = !file.startsWith(directories.get(0))
                        && (name.endsWith(".exe") || name.endsWith(".dll") || file.startsWith(RUNTIME));
                long changed = Math.max(
                        found.lastModifiedTime().toMillis(),
                        found.creationTime().toMillis());
                if (changed >= since && !sharedProgram) {
                    flush(file);
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException problem) throws IOException {
                if (!(problem instanceof NoSuchFileException || problem instanceof AccessDeniedException)) {
                    throw problem;
                }
                return FileVisitResult.CONTINUE;
            }
        };
        for (Path directory : new LinkedHashSet<>(directories)) {
            Files.walkFileTree(directory, syncer);
        }
    }

    private static void flush(Path file) throws IOException {
        long handle = Kernel32.CreateFileW(
                Kernel32.path(file), Kernel32.GENERIC_WRITE, Kernel32.SHARE_ALL, null, Kernel32.OPEN_EXISTING, 0, 0);
        if (handle == Kernel32.INVALID) {
            int error = Native.getLastError();
            // It is read-only, or belongs to a process that is still running, such as another job.
            if (error == Kernel32.ACCESS_DENIED || error == Kernel32.SHARING_VIOLATION || Kernel32.isMissing(error)) {
                return;
            }
            throw Kernel32.onFile(file, error);
        }
        closeAfter(handle, Kernel32.FlushFileBuffers(handle), file);
    }

    /** Closes a file's handle, and throws the error of the call that has just given this result, if it failed. */
    private static void closeAfter(long handle, int result, Path file) throws IOException {
        int error = Native.getLastError();
        Kernel32.CloseHandle(handle);
        if (result == 0) {
            throw Kernel32.onFile(file, error);
        }
    }

    /** Asks through a handle, because a directory's entry is not updated while the file is open. */
    @Override
    public Optional<String> stampOf(Path file) throws IOException {
        return describe(file)
                .map(found -> found.writeTimeLow + " " + found.writeTimeHigh + " " + found.sizeHigh + " "
                        + found.sizeLow + " " + found.indexLow);
    }

    /** Empty if there is no such file. */
    private static Optional<FileInformation> describe(Path file) throws IOException {
        long handle = Kernel32.CreateFileW(
                Kernel32.path(file),
                FILE_READ_ATTRIBUTES,
                Kernel32.SHARE_ALL,
                null,
                Kernel32.OPEN_EXISTING,
                ALSO_DIRECTORIES,
                0);
        if (handle == Kernel32.INVALID) {
            int error = Native.getLastError();
            if (Kernel32.isMissing(error)) {
                return Optional.empty();
            }
            throw Kernel32.onFile(file, error);
        }
        FileInformation information = new FileInformation();
        closeAfter(handle, Kernel32.GetFileInformationByHandle(handle, information), file);
        return Optional.of(information);
    }

    @Override
    public byte[] nameBytes(Path path) {
        return path.toString().getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public Path pathOf(byte[] name) {
        return Path.of(new String(name, StandardCharsets.UTF_8));
    }

    @Override
    public boolean hasSymbolicLinks() {
        return false;
    }

    @Override
    public int mode(Path file) {
        return 0644;
    }

    @Override
    public void setMode(Path file, int mode) {
        // Windows has no permission bits.
    }

    /** By upper case, which is also the order that an environment block must have. */
    @Override
    public Comparator<String> variableNames() {
        return Comparator.comparing(name -> name.toUpperCase(Locale.ROOT));
    }

    @Override
    public String programName(String name) {
        return name + ".exe";
    }

    @Override
    public Charset fileNames() {
        return Charset.forName(System.getProperty("sun.jnu.encoding"));
    }

    @Override
    public ProcessFamily newFamily(Runnable onExit) {
        return new WindowsFamily(onExit);
    }

    @Override
    public Launched launch(List<String> command, Map<String, Optional<String>> environment, Path directory, Path log)
            throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command);
        ProcessCreation.apply(environment, builder.environment());
        Process process = builder.directory(directory.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
        process.getOutputStream().close();
        return new Launched(process, () -> 0);
    }
}
