package dev.baton.shims.windows;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import dev.baton.shims.os.Platform;
import dev.baton.shims.os.ProcessFamily;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** {@link Platform} on Windows. */
public final class WindowsPlatform implements Platform {
    public static final Platform INSTANCE = new WindowsPlatform();

    private static final int FILE_NOT_FOUND = 2;
    private static final int PATH_NOT_FOUND = 3;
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
        Kernel32.GetProcessTimes(Kernel32.GetCurrentProcess(), new long[1], new long[1], kernel, user);
        return (kernel[0] + user[0]) / 1e7;
    }

    @Override
    public long peakMemory(long pid) {
        long process = Kernel32.OpenProcess(Kernel32.QUERY_LIMITED, 0, (int) pid);
        long[] counters = new long[9];
        Kernel32.K32GetProcessMemoryInfo(process, counters, 8 * counters.length);
        Kernel32.CloseHandle(process);
        return counters[1];
    }

    @Override
    public Optional<ByteBuffer> attachSegment(int key, int size) {
        return Optional.empty();
    }

    @Override
    public Optional<ByteBuffer> namedMapping(String name, int size, boolean create) {
        for (String full : List.of("Global\\" + name, name)) {
            long mapping = create
                    ? Kernel32.CreateFileMappingW(Kernel32.INVALID, 0, READ_WRITE, 0, size, Kernel32.text(full))
                    : Kernel32.OpenFileMappingW(MAP_ALL, 0, Kernel32.text(full));
            long address = mapping == 0 ? 0 : Kernel32.MapViewOfFile(mapping, MAP_ALL, 0, 0, size);
            if (address != 0) {
                return Optional.of(new Pointer(address).getByteBuffer(0, size));
            }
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
        throw Kernel32.failure("cannot open " + file);
    }

    @Override
    public BooleanSupplier watch(long pid) {
        long process = Kernel32.OpenProcess(Kernel32.SYNCHRONIZE, 0, (int) pid);
        if (process != 0) {
            return () -> Kernel32.WaitForSingleObject(process, 0) == Kernel32.WAIT_TIMEOUT;
        }
        // A process of another account cannot be opened, and is there for as long as that is the reason.
        return () -> {
            long other = Kernel32.OpenProcess(Kernel32.SYNCHRONIZE, 0, (int) pid);
            boolean denied = other == 0 && Native.getLastError() == Kernel32.ACCESS_DENIED;
            Kernel32.CloseHandle(other);
            return denied;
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
    public boolean errorsGoTo(Path file) {
        int[] errors = new int[13];
        int[] named = describe(file);
        return named.length > 0
                && Kernel32.GetFileInformationByHandle(Kernel32.GetStdHandle(Kernel32.STD_ERROR), errors) != 0
                && errors[7] == named[7]
                && errors[11] == named[11]
                && errors[12] == named[12];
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
            String cause = Kernel32.failure("cannot rename").getMessage();
            throw error == FILE_NOT_FOUND || error == PATH_NOT_FOUND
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
                    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                        channel.force(true);
                    } catch (FileSystemException inUseOrReadOnly) {
                        // It belongs to a process that is still running, such as another job.
                    }
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException gone) {
                return FileVisitResult.CONTINUE;
            }
        };
        for (Path directory : new LinkedHashSet<>(directories)) {
            Files.walkFileTree(directory, syncer);
        }
    }

    /** Asks through a handle, because a directory's entry is not updated while the file is open. */
    @Override
    public String stamp(Path file) {
        int[] found = describe(file);
        return found.length == 0 ? "" : found[5] + " " + found[6] + " " + found[8] + " " + found[9] + " " + found[12];
    }

    /** The file's BY_HANDLE_FILE_INFORMATION; nothing if it is not there. */
    private static int[] describe(Path file) {
        long handle =
                Kernel32.CreateFileW(Kernel32.path(file), 0x80, Kernel32.SHARE_ALL, null, Kernel32.OPEN_EXISTING, 0, 0);
        if (handle == Kernel32.INVALID) {
            return new int[0];
        }
        int[] information = new int[13];
        Kernel32.GetFileInformationByHandle(handle, information);
        Kernel32.CloseHandle(handle);
        return information;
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
}
