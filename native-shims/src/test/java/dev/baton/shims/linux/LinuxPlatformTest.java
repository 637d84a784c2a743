package dev.baton.shims.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.baton.shims.os.Launched;
import dev.baton.shims.os.Platform;
import dev.baton.shims.os.UnrunnableException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
@Timeout(60)
class LinuxPlatformTest {
    private static final int RLIMIT_NOFILE = 7;

    private final Platform platform = LinuxPlatform.INSTANCE;

    @TempDir
    Path directory;

    private Launched launch(String... command) throws IOException {
        return platform.launch(List.of(command), Map.of(), directory, directory.resolve("log"));
    }

    /** Runs the call once so that its classes are loaded, and returns what it throws when no file can be opened. */
    private static Throwable withNoDescriptors(ThrowingCallable call) throws Throwable {
        call.call();
        catchThrowable(() -> {
            throw Errno.onFile("", Errno.EINVAL);
        });
        long[] limit = new long[2];
        Libc.prlimit(0, RLIMIT_NOFILE, null, limit);
        Libc.prlimit(0, RLIMIT_NOFILE, new long[] {0, limit[1]}, null);
        try {
            return catchThrowable(call);
        } finally {
            Libc.prlimit(0, RLIMIT_NOFILE, limit, null);
        }
    }

    @Test
    void aShortageOfDescriptorsIsAnErrorAndNoAnswer() throws Throwable {
        for (ThrowingCallable call : List.<ThrowingCallable>of(
                () -> Proc.of(Libc.getpid()),
                Proc::all,
                () -> platform.syncDirectory(directory),
                () -> launch("true").process().waitFor())) {
            assertThat(withNoDescriptors(call))
                    .isInstanceOf(IOException.class)
                    .isNotInstanceOf(UnrunnableException.class)
                    .hasMessageContaining("Too many open files");
        }
    }

    @Test
    void aProcessThatHasGoneIsAnAnswer() throws Exception {
        Process process = launch("true").process();
        process.waitFor();
        assertThat(Proc.of((int) process.pid())).isNull();
    }

    @Test
    void onlyAFileThatIsNotThereHasNoStamp() throws IOException {
        Path file = Files.createFile(directory.resolve("file"));
        Path loop = Files.createSymbolicLink(directory.resolve("loop"), Path.of("loop"));
        assertThat(platform.stampOf(file)).isPresent();
        assertThat(platform.stampOf(directory.resolve("absent"))).isEmpty();
        assertThat(platform.stampOf(file.resolve("below"))).isEmpty();
        assertThatThrownBy(() -> platform.stampOf(loop)).isInstanceOf(FileSystemException.class);
    }

    @Test
    void aFileSystemThatCannotSyncADirectoryIsNoError() throws IOException {
        platform.syncDirectory(Path.of("/proc"));
        assertThatThrownBy(() -> platform.syncDirectory(directory.resolve("absent")))
                .isInstanceOf(NoSuchFileException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "m\u00fcller", "../a+b %41/\u00c3\u00a9", "/tmp/\u00ff/./x", "\u00f6/.."})
    void anyBytesMakeAPath(String bytes) {
        byte[] name = bytes.getBytes(ISO_8859_1);
        assertThat(platform.nameBytes(platform.pathOf(name))).isEqualTo(name);
    }

    @ParameterizedTest
    @CsvSource({"exit 143, 0", "kill $$, 15"})
    void anExitIsToldFromASignal(String script, int signal) throws Exception {
        Launched launched = launch("sh", "-c", script);
        assertThat(launched.process().waitFor()).isEqualTo(143);
        assertThat(launched.signal().getAsInt()).isEqualTo(signal);
    }

    @Test
    void aProgramThatCanNeverRunSaysSo() throws IOException {
        Files.createFile(directory.resolve("text"));
        assertThatThrownBy(() -> launch("./text")).isInstanceOf(UnrunnableException.class);
        assertThatThrownBy(() -> launch("./absent")).isInstanceOf(UnrunnableException.class);
    }

    @Test
    void aThreadThatDiesAsItStartsAChildReleasesItsCaller() {
        assertThatThrownBy(() -> Waiter.start(new Waiter.Owner() {
                    @Override
                    public int spawn() {
                        throw new OutOfMemoryError("none left");
                    }

                    @Override
                    public void reaped(int signal, int code) {}
                }))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("none left");
    }

    @Test
    void aChildWhoseStatusIsLostIsNoSuccess() throws Exception {
        CompletableFuture<Integer> fatal = new CompletableFuture<>();
        Waiter.start(new Waiter.Owner() {
            @Override
            public int spawn() {
                // No process is its own child.
                return Libc.getpid();
            }

            @Override
            public void reaped(int signal, int code) {
                fatal.complete(signal);
            }
        });
        assertThat(fatal.get()).isEqualTo(Waiter.LOST);
    }
}
