package dev.baton.shims.windows;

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
import java.util.stream.LongStream;

/** Creates a process that is suspended, has no window, and inherits only its three standard handles. */
final class Creation {
    private static final int FLAGS = 0x4 | 0x400 | 0x80000 | 0x08000000;
    private static final int HANDLE_LIST = 0x20002;
    private static final int APPEND_ONLY = 0x120114;
    private static final int MAX_LINE = 32_766;
    private static final int[] INHERITABLE = {24, 0, 0, 0, 1, 0};

    private Creation() {}

    /** Returns the handles of the process and of its first thread, and then its id. */
    static long[] create(Command command) throws IOException {
        String program = command.program().normalize().toString();
        String line = "\"" + program + "\" " + command.line();
        if (program.toLowerCase(Locale.ROOT).endsWith(".bat")
                || program.toLowerCase(Locale.ROOT).endsWith(".cmd")) {
            // With /s, cmd strips just the outer quotes, whatever others the line has.
            program = Path.of(
                            Objects.requireNonNullElse(System.getenv("SystemRoot"), "C:\\Windows"),
                            "System32",
                            "cmd.exe")
                    .toString();
            line = "cmd.exe /d /s /c \"" + line + "\"";
        }
        if (line.length() > MAX_LINE) {
            throw new IOException(
                    "its command line has " + line.length() + " characters, and Windows allows " + MAX_LINE);
        }
        long[] standard = new long[3];
        try (NativeBlock attributes = new NativeBlock(256);
                NativeBlock inherited = new NativeBlock(24)) {
            standard[0] = open(command.stdin().map(Path::toString).orElse("NUL"), false);
            // As in the stock wrapper, output with no file of its own goes where the errors go.
            standard[1] = open(command.stdout().orElse(command.log()).toString(), true);
            standard[2] = open(command.stderr().orElse(command.log()).toString(), true);
            inherited.buffer().asLongBuffer().put(standard);
            Kernel32.InitializeProcThreadAttributeList(attributes.address(), 1, 0, new long[] {256});
            Kernel32.UpdateProcThreadAttribute(attributes.address(), 0, HANDLE_LIST, inherited.address(), 24, 0, 0);
            // STARTUPINFOEXW: its size, STARTF_USESTDHANDLES, the three handles and the attributes.
            long[] startup = {
                112, 0, 0, 0, 0, 0, 0, 0x100L << 32, 0, 0, standard[0], standard[1], standard[2], attributes.address()
            };
            long[] created = new long[3];
            int done = Kernel32.CreateProcessW(
                    Kernel32.text(program),
                    Kernel32.text(line),
                    0,
                    0,
                    1,
                    FLAGS | priorityClass(command.priority()),
                    environment(command.environment()),
                    Kernel32.text(command.directory().normalize()),
                    startup,
                    created);
            IOException failure =
                    done == 0 ? Kernel32.failure("cannot run " + program + " in " + command.directory()) : null;
            Kernel32.DeleteProcThreadAttributeList(attributes.address());
            if (failure != null) {
                throw failure;
            }
            return new long[] {created[0], created[1], created[2] & 0xffffffffL};
        } finally {
            LongStream.of(standard).filter(handle -> handle != 0).forEach(Kernel32::CloseHandle);
        }
    }

    private static long open(String file, boolean append) throws IOException {
        long handle = Kernel32.CreateFileW(
                Kernel32.text(file),
                append ? APPEND_ONLY : Kernel32.GENERIC_READ,
                Kernel32.SHARE_ALL,
                INHERITABLE,
                append ? Kernel32.OPEN_ALWAYS : Kernel32.OPEN_EXISTING,
                0,
                0);
        if (handle == Kernel32.INVALID) {
            throw Kernel32.failure("cannot open " + file);
        }
        return handle;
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
        Map<String, String> variables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        variables.putAll(System.getenv());
        changes.forEach((name, value) ->
                value.ifPresentOrElse(text -> variables.put(name, text), () -> variables.remove(name)));
        StringBuilder block = new StringBuilder();
        variables.forEach(
                (name, value) -> block.append(name).append('=').append(value).append('\0'));
        return Kernel32.text(block + "\0");
    }
}
