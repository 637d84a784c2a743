package dev.baton.shims.linux;

import dev.baton.shims.os.Command;
import dev.baton.shims.os.Launched;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A child outside any family, whose whole wait status is known. Its process group ends with it, or with this process. */
final class LaunchedProcess extends Process implements Waiter.Owner {
    private final Command command;
    private final GroupGuard guard;
    private final CountDownLatch gone = new CountDownLatch(1);
    private volatile @Nullable ProcessHandle handle;
    private volatile int signal;
    private volatile int code;

    private LaunchedProcess(Command command) throws IOException {
        this.command = command;
        guard = new GroupGuard();
    }

    static Launched start(Command command) throws IOException {
        LaunchedProcess process = new LaunchedProcess(command);
        try {
            Waiter.start(process);
        } catch (IOException e) {
            process.guard.release();
            throw e;
        }
        return new Launched(process, () -> process.signal);
    }

    @Override
    public int spawn() throws IOException {
        int pid = Spawn.start(command, false);
        guard.watch(pid);
        handle = ProcessHandle.of(pid).orElseThrow();
        return pid;
    }

    @Override
    public void reaped(int fatalSignal, int exitCode) {
        signal = fatalSignal;
        code = exitCode;
        guard.release();
        gone.countDown();
    }

    @Override
    public ProcessHandle toHandle() {
        return Objects.requireNonNull(handle);
    }

    @Override
    public boolean isAlive() {
        return gone.getCount() > 0;
    }

    @Override
    public int waitFor() throws InterruptedException {
        gone.await();
        return exitValue();
    }

    @Override
    public boolean waitFor(long timeout, TimeUnit unit) throws InterruptedException {
        return gone.await(timeout, unit);
    }

    @Override
    public int exitValue() {
        if (isAlive()) {
            throw new IllegalThreadStateException("the process has not exited");
        }
        return signal != 0 ? 128 + signal : code;
    }

    @Override
    public boolean supportsNormalTermination() {
        return true;
    }

    @Override
    public void destroy() {
        toHandle().destroy();
    }

    @Override
    public Process destroyForcibly() {
        toHandle().destroyForcibly();
        return this;
    }

    @Override
    public OutputStream getOutputStream() {
        return OutputStream.nullOutputStream();
    }

    @Override
    public InputStream getInputStream() {
        return InputStream.nullInputStream();
    }

    @Override
    public InputStream getErrorStream() {
        return InputStream.nullInputStream();
    }
}
