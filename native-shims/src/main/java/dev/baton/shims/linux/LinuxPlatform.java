package dev.baton.shims.linux;

import com.sun.jna.Pointer;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.Launched;
import dev.baton.shims.os.Platform;
import dev.baton.shims.os.Priority;
import dev.baton.shims.os.ProcessFamily;
import dev.baton.shims.os.Signals;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntUnaryOperator;

/** {@link Platform} on Linux. */
public final class LinuxPlatform implements Platform {
    public static final Platform INSTANCE = new LinuxPlatform();

    private static final int SYNC_FILE_RANGE_WRITE = 2;
    private static final int IPC_PRIVATE = 0;
    private static final Path NOWHERE = Path.of("/dev/null");

    private LinuxPlatform() {}

    @Override
    public long pid() {
        return Libc.getpid();
    }

    @Override
    public double cpuSeconds() {
        return Libc.cpuSeconds(Libc.RUSAGE_SELF);
    }

    @Override
    public long peakMemory(long pid) {
        try {
            return Proc.size(pid, "VmHWM");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The JDK reads every process of the computer for this. */
    @Override
    public List<Long> withDescendants(ProcessHandle process) throws IOException {
        Proc root = Proc.of((int) process.pid());
        return Proc.withDescendants(root == null ? List.of() : List.of(root)).stream()
                .map(proc -> (long) proc.pid())
                .toList();
    }

    @Override
    public long virtualSize(long pid) throws IOException {
        return Proc.size(pid, "VmSize");
    }

    @Override
    public boolean hasLoaded(long pid, List<String> texts) throws IOException {
        return texts.stream().anyMatch(Proc.read("/proc/" + pid + "/maps")::contains);
    }

    @Override
    public Optional<ByteBuffer> attachSegment(int key, int size) throws IOException {
        if (key == IPC_PRIVATE) {
            return Optional.empty();
        }
        int id = Libc.shmget(key, size, 0);
        if (id < 0 && Errno.last() == Errno.ENOENT) {
            return Optional.empty();
        }
        long address = id < 0 ? -1 : Libc.shmat(id, 0, 0);
        if (address == -1) {
            throw Errno.failure("cannot attach the shared memory with key " + key, Errno.last());
        }
        return Optional.of(new Pointer(address).getByteBuffer(0, size));
    }

    @Override
    public Optional<ByteBuffer> namedMapping(String name, int size, boolean create) {
        return Optional.empty();
    }

    @Override
    public Optional<Closeable> tryLock(Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        boolean locked = false;
        try {
            locked = channel.tryLock() != null;
            return locked ? Optional.of(channel) : Optional.empty();
        } finally {
            if (!locked) {
                channel.close();
            }
        }
    }

    @Override
    public BooleanSupplier watch(long pid) {
        return () -> Libc.kill((int) pid, 0) == 0 || Errno.last() != Errno.ESRCH;
    }

    @Override
    public void onTermination(Runnable action) {
        Signals.handle(action, "TERM", "INT", "HUP");
    }

    @Override
    public void exitNow(int status) {
        Libc._exit(status);
    }

    @Override
    public boolean errorsGoTo(Path file) throws IOException {
        try {
            return Files.isSameFile(Path.of("/proc/self/fd/2"), file);
        } catch (NoSuchFileException closedOrMissing) {
            return false;
        }
    }

    @Override
    public boolean errorsGoToTerminal() {
        return Libc.isatty(2) == 1;
    }

    @Override
    public void sleep(long nanos) {
        LockSupport.parkNanos(nanos);
    }

    @Override
    public void replace(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        int error = applyTo(directory, Libc::fsync);
        // Some network and FUSE file systems cannot sync a directory, and none can one that this user may not read.
        if (error != 0 && !isUnsupported(error) && error != Errno.EACCES) {
            throw Errno.onFile(directory, error);
        }
    }

    /** Opens a file for one call, and returns the error of whichever failed, or 0. */
    private static int applyTo(Path file, IntUnaryOperator call) {
        int descriptor = Libc.open(Libc.path(file), Libc.O_CLOEXEC, 0);
        if (descriptor < 0) {
            return Errno.last();
        }
        int error = call.applyAsInt(descriptor) == 0 ? 0 : Errno.last();
        Libc.close(descriptor);
        return error;
    }

    private static boolean isUnsupported(int error) {
        return error == Errno.EINVAL || error == Errno.ENOTSUP || error == Errno.ENOSYS;
    }

    /** Syncs whole file systems, which costs what was written, however many files there are. */
    @Override
    public void syncChanges(List<Path> directories, long sinceMillis) throws IOException {
        Set<Object> devices = new HashSet<>();
        for (Path directory : directories) {
            if (!isAbsent(directory) && devices.add(Files.getAttribute(directory, "unix:dev"))) {
                int error = applyTo(directory, Libc::syncfs);
                if (isUnsupported(error) || error == Errno.EACCES) {
                    Libc.sync();
                } else if (error != 0) {
                    throw Errno.onFile(directory, error);
                }
            }
        }
    }

    /** True only if the system says that there is no such file, and false on any other error. */
    private static boolean isAbsent(Path file) {
        return Libc.access(Libc.path(file), Libc.F_OK) != 0
                && (Errno.last() == Errno.ENOENT || Errno.last() == Errno.ENOTDIR);
    }

    @Override
    public void startWriting(Path file) throws IOException {
        int error = applyTo(file, descriptor -> Libc.sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE));
        if (error != 0 && !isUnsupported(error)) {
            throw Errno.onFile(file, error);
        }
    }

    @Override
    public Optional<String> stampOf(Path file) throws IOException {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return Optional.of(attributes.lastModifiedTime().to(TimeUnit.NANOSECONDS) + " " + attributes.size() + " "
                    + Objects.hashCode(attributes.fileKey()));
        } catch (IOException e) {
            // The JDK has no exception of its own for a path that leads through a plain file.
            if (e instanceof NoSuchFileException || isAbsent(file)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public byte[] nameBytes(Path path) {
        return RawPaths.bytes(path);
    }

    @Override
    public Path pathOf(byte[] name) {
        return RawPaths.of(name);
    }

    @Override
    public boolean hasSymbolicLinks() {
        return true;
    }

    @Override
    public int mode(Path file) throws IOException {
        return (Integer) Files.getAttribute(file, "unix:mode") & 0777;
    }

    @Override
    public void setMode(Path file, int mode) throws IOException {
        if (Libc.chmod(Libc.path(file), mode & 0777) != 0) {
            throw Errno.onFile(file, Errno.last());
        }
    }

    /** One call, where the JDK opens and closes the file too. That counts when a zip has thousands. */
    @Override
    public void setModified(Path file, long millis) throws IOException {
        // Seconds and nanoseconds, of the last access and of the last change.
        long[] times = {0, Libc.UTIME_OMIT, Math.floorDiv(millis, 1000), Math.floorMod(millis, 1000) * 1_000_000L};
        if (Libc.utimensat(Libc.AT_FDCWD, Libc.path(file), times, 0) != 0) {
            throw Errno.onFile(file, Errno.last());
        }
    }

    @Override
    public Comparator<String> variableNames() {
        return Comparator.naturalOrder();
    }

    @Override
    public String programName(String name) {
        return name;
    }

    @Override
    public ProcessFamily newFamily(Runnable onExit) throws IOException {
        return new LinuxFamily(onExit);
    }

    @Override
    public Launched launch(List<String> command, Map<String, Optional<String>> environment, Path directory, Path log)
            throws IOException {
        return LaunchedProcess.start(new Command(
                findProgram(command.get(0), directory),
                command.subList(1, command.size()),
                "",
                environment,
                directory,
                Optional.of(NOWHERE),
                Optional.of(NOWHERE),
                Optional.empty(),
                log,
                Priority.INHERITED));
    }

    /** As {@link ProcessBuilder} does, looks for a bare name on {@code PATH}. */
    private static Path findProgram(String name, Path directory) {
        String search = name.contains("/") ? "" : Objects.requireNonNullElse(System.getenv("PATH"), "/bin:/usr/bin");
        for (String place : search.split(":", -1)) {
            Path program = directory.resolve(place).resolve(name);
            if (Files.isRegularFile(program) && Files.isExecutable(program)) {
                return program;
            }
        }
        return directory.resolve(name);
    }
}
