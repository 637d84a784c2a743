package dev.baton.shims.linux;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import dev.baton.shims.os.Platform;
import dev.baton.shims.os.ProcessFamily;
import dev.baton.shims.os.Signals;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@link Platform} on Linux. */
public final class LinuxPlatform implements Platform {
    public static final Platform INSTANCE = new LinuxPlatform();

    private static final int SYNC_FILE_RANGE_WRITE = 2;

    private LinuxPlatform() {}

    @Override
    public long pid() {
        return Libc.getpid();
    }

    @Override
    public double cpuSeconds() {
        return Libc.usage(0);
    }

    @Override
    public long peakMemory(long pid) {
        Matcher peak = Pattern.compile("VmHWM:\\s*(\\d+)").matcher(Proc.read("/proc/" + pid + "/status"));
        return peak.find() ? 1024 * Long.parseLong(peak.group(1)) : 0;
    }

    @Override
    public Optional<ByteBuffer> attachSegment(int key, int size) {
        // Key 0 is IPC_PRIVATE, which would make a new segment.
        int id = key == 0 ? -1 : Libc.shmget(key, size, 0);
        long address = id < 0 ? -1 : Libc.shmat(id, 0, 0);
        return address == -1 ? Optional.empty() : Optional.of(new Pointer(address).getByteBuffer(0, size));
    }

    @Override
    public Optional<ByteBuffer> namedMapping(String name, int size, boolean create) {
        return Optional.empty();
    }

    @Override
    public Optional<Closeable> tryLock(Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (channel.tryLock() != null) {
            return Optional.of(channel);
        }
        channel.close();
        return Optional.empty();
    }

    @Override
    public BooleanSupplier watch(long pid) {
        return () -> Libc.kill((int) pid, 0) == 0 || Native.getLastError() != Libc.ESRCH;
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
    public boolean errorsGoTo(Path file) {
        try {
            return Files.isSameFile(Path.of("/proc/self/fd/2"), file);
        } catch (IOException e) {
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
        try (FileChannel channel = FileChannel.open(directory)) {
            channel.force(true);
        }
    }

    /** Syncs whole file systems, which costs what was written, however many files there are. */
    @Override
    public void syncChanges(List<Path> directories, long sinceMillis) throws IOException {
        Set<Object> devices = new HashSet<>();
        for (Path directory : directories) {
            if (Files.isDirectory(directory) && devices.add(Files.getAttribute(directory, "unix:dev"))) {
                int descriptor = Libc.openChecked(directory, 0);
                int error = Libc.syncfs(descriptor) == 0 ? 0 : Native.getLastError();
                Libc.close(descriptor);
                if (error != 0) {
                    throw Libc.failure("cannot sync " + directory, error);
                }
            }
        }
    }

    @Override
    public void startWriting(Path file) throws IOException {
        int descriptor = Libc.openChecked(file, 0);
        Libc.sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
        Libc.close(descriptor);
    }

    @Override
    public String stamp(Path file) {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return attributes.lastModifiedTime().to(TimeUnit.NANOSECONDS) + " " + attributes.size() + " "
                    + Objects.hashCode(attributes.fileKey());
        } catch (IOException e) {
            return "";
        }
    }

    @Override
    public int mode(Path file) throws IOException {
        return (Integer) Files.getAttribute(file, "unix:mode") & 0777;
    }

    @Override
    public void setMode(Path file, int mode) throws IOException {
        Files.setAttribute(file, "unix:mode", mode & 0777);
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
    public ProcessFamily newFamily(Runnable onExit) {
        return new LinuxFamily(onExit);
    }
}
