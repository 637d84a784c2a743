package dev.baton.shims.windows;

import com.sun.jna.Native;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.NativeBlock;
import dev.baton.shims.os.Priority;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/** Creates a process that is suspended, is in a job, has no window, and inherits only its three standard handles. */
final class Creation {
    private static final int FLAGS = 0x4 | 0x400 | 0x80000 | 0x08000000;
    private static final int HANDLE_LIST = 0x20002;
    private static final int JOB_LIST = 0x2000D;
    private static final int APPEND_ONLY = 0x120114;
    private static final int MAX_LINE = 32_766;
    private static final int MAX_SCRIPT_LINE = 8191;
    private static final int[] INHERITABLE = {24, 0, 0, 0, 1, 0};

    private Creation() {}

    /** Returns the handles of the process and of its first thread, and then its id. */
    static long[] create(Command command, long job) throws IOException {
        String program = command.program().normalize().toString();
        String line = "\"" + program + "\" " + command.line();
        String lower = program.toLowerCase(Locale.ROOT);
        boolean script = lower.endsWith(".bat") || lower.endsWith(".cmd");
        if (script) {
            // With /s, cmd strips just the outer quotes, whatever others the line has.
            program = Objects.requireNonNullElse(System.getenv("SystemRoot"), "C:\\Windows") + "\\System32\\cmd.exe";
            line = "cmd.exe /d /s /c \"" + line + "\"";
        }
        int limit = script ? MAX_SCRIPT_LINE : MAX_LINE;
        if (line.length() > limit) {
            throw new IOException("its command line has " + line.length() + " characters, and Windows allows " + limit);
        }
        long[] standard = new long[3];
        try {
            standard[0] = open(command.stdin(), false);
            // As in the stock wrapper, output with no file of its own goes where the errors go.
            standard[1] = open(Optional.of(command.stdout().orElse(command.log())), true);
            standard[2] = open(Optional.of(command.stderr().orElse(command.log())), true);
            return create(command, program, line, standard, job);
        } finally {
            LongStream.of(standard).filter(handle -> handle != 0).forEach(Kernel32::CloseHandle);
        }
    }

    private static long[] create(Command command, String program, String line, long[] standard, long job)
            throws IOException {
        try (NativeBlock attributes = new NativeBlock(256);
                NativeBlock handles = new NativeBlock(32)) {
            handles.buffer().asLongBuffer().put(standard).put(job);
            Kernel32.InitializeProcThreadAttributeList(attributes.address(), 2, 0, new long[] {256});
            Kernel32.UpdateProcThreadAttribute(attributes.address(), 0, HANDLE_LIST, handles.address(), 24, 0, 0);
            // From Windows 10 on, this leaves no moment at which the parent's death would strand the process.
            Kernel32.UpdateProcThreadAttribute(attributes.address(), 0, JOB_LIST, handles.address() + 24, 8, 0, 0);
            // STARTUPINFOEXW: its size, STARTF_USESTDHANDLES, the three handles and the attributes.
            long[] startup = {
                112, 0, 0, 0, 0, 0, 0, 0x100L << 32, 0, 0, standard[0], standard[1], standard[2], attributes.address()
            };
            long[] created = new long[3];

            char[] environment = environment(command.environment());
            char[] directory = Kernel32.text(command.directory().normalize());
            try {
                patiently(
                        "cannot run " + program + " in " + command.directory(),
                        () -> Kernel32.CreateProcessW(
                                Kernel32.text(program),
                                Kernel32.text(line),
                                0,
                                0,
                                1,
                                FLAGS,
                                environment,
                                directory,
                                startup,
                                created));
            } finally {
                Kernel32.DeleteProcThreadAttributeList(attributes.address());
            }
            Kernel32.SetPriorityClass(created[0], priorityClass(command.priority()));
            return new long[] {created[0], created[1], created[2] & 0xffffffffL};
        }
    }

    private static long open(Optional<Path> file, boolean append) throws IOException {
        return patiently(
                "cannot open " + file.map(Path::toString).orElse("NUL"),
                () -> Kernel32.CreateFileW(
                        file.map(Kernel32::path).orElse(Kernel32.text("NUL")),
                        append ? APPEND_ONLY : Kernel32.GENERIC_READ,
                        Kernel32.SHARE_ALL,
                        INHERITABLE,
                        append ? Kernel32.OPEN_ALWAYS : Kernel32.OPEN_EXISTING,
                        0,
                        0));
    }

    /** Repeats a call for a few seconds while a file is held, as a virus scanner holds one that was just unzipped. */
    private static long patiently(String what, LongSupplier call) throws IOException {
        for (long millis = 5; ; millis *= 2) {
            long result = call.getAsLong();
            if (result != 0 && result != Kernel32.INVALID) {
                return result;
            } else if (Native.getLastError() != Kernel32.SHARING_VIOLATION || millis > 3000) {
                throw Kernel32.failure(what);
            }
            LockSupport.parkNanos(millis * 1_000_000);
        }
    }

    private static int priorityClass(Priority priority) {
        return switch (priority) {
            case LOWEST -> 0x40;
            case LOW -> 0x4000;
            case NORMAL -> 0x20;
            case HIGH -> 0x8000;
            case HIGHEST -> 0x80;
            case INHERITED -> Kernel32.GetPriorityClass(Kernel32.GetCurrentProcess());
        };
    }

    private static char[] environment(Map<String, Optional<String>> changes) {
        Map<String, String> variables = new TreeMap<>(WindowsPlatform.INSTANCE.variableNames());
        variables.putAll(System.getenv());
        changes.forEach((name, value) ->
                value.ifPresentOrElse(text -> variables.put(name, text), () -> variables.remove(name)));
        StringBuilder block = new StringBuilder();
        variables.forEach(
                (name, value) -> block.append(name).append('=').append(value).append('\0'));
        return Kernel32.text(block + "\0");
    }
}
