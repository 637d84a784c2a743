package dev.baton.shims.windows;

import com.sun.jna.Native;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.NativeBlock;
import dev.baton.shims.os.Priority;
import dev.baton.shims.os.UnrunnableException;
import dev.baton.shims.windows.Structures.ProcessInformation;
import dev.baton.shims.windows.Structures.SecurityAttributes;
import dev.baton.shims.windows.Structures.StartupInfo;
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
final class ProcessCreation {
    private static final int CREATE_SUSPENDED = 0x4;
    private static final int CREATE_UNICODE_ENVIRONMENT = 0x400;
    private static final int EXTENDED_STARTUPINFO_PRESENT = 0x80000;
    private static final int CREATE_NO_WINDOW = 0x08000000;
    private static final int STARTF_USESTDHANDLES = 0x100;
    private static final int HANDLE_LIST = 0x20002;
    private static final int JOB_LIST = 0x2000D;
    private static final int APPEND_ONLY = 0x120114;
    private static final int MAX_LINE = 32_766;
    private static final int MAX_SCRIPT_LINE = 8191;
    private static final int ATTRIBUTE_BYTES = 256;

    private static final int IDLE_PRIORITY_CLASS = 0x40;
    private static final int BELOW_NORMAL_PRIORITY_CLASS = 0x4000;
    private static final int NORMAL_PRIORITY_CLASS = 0x20;
    private static final int ABOVE_NORMAL_PRIORITY_CLASS = 0x8000;
    private static final int HIGH_PRIORITY_CLASS = 0x80;

    private static final int ERROR_BAD_FORMAT = 11;
    private static final int ERROR_BAD_EXE_FORMAT = 193;
    private static final int ERROR_FILENAME_EXCED_RANGE = 206;
    private static final int ERROR_EXE_MACHINE_TYPE_MISMATCH = 216;
    private static final int ERROR_DIRECTORY = 267;
    private static final int ERROR_ELEVATION_REQUIRED = 740;
    private static final int ERROR_SXS_CANT_GEN_ACTCTX = 14001;

    private ProcessCreation() {}

    static ProcessInformation create(Command command, long job) throws IOException {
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
            throw new UnrunnableException(
                    "its command line has " + line.length() + " characters, and Windows allows " + limit);
        }
        StartupInfo startup = new StartupInfo();
        try {
            startup.stdInput = open(command.stdin(), false);
            // As in the stock wrapper, output with no file of its own goes where the errors go.
            startup.stdOutput = open(Optional.of(command.stdout().orElse(command.log())), true);
            startup.stdError = open(Optional.of(command.stderr().orElse(command.log())), true);
            return create(command, program, line, startup, job);
        } finally {
            LongStream.of(startup.stdInput, startup.stdOutput, startup.stdError)
                    .filter(handle -> handle != 0)
                    .forEach(Kernel32::CloseHandle);
        }
    }

    private static ProcessInformation create(
            Command command, String program, String line, StartupInfo startup, long job) throws IOException {
        try (NativeBlock attributes = new NativeBlock(ATTRIBUTE_BYTES);
                NativeBlock inherited = new NativeBlock(3 * Long.BYTES);
                NativeBlock jobs = new NativeBlock(Long.BYTES)) {
            inherited
                    .buffer()
                    .putLong(startup.stdInput)
                    .putLong(startup.stdOutput)
                    .putLong(startup.stdError);
            jobs.buffer().putLong(job);
            long list = attributes.address();
            String preparing = "cannot prepare to start " + program;
            Kernel32.check(
                    Kernel32.InitializeProcThreadAttributeList(list, 2, 0, new long[] {ATTRIBUTE_BYTES}), preparing);
            try {
                Kernel32.check(
                        Kernel32.UpdateProcThreadAttribute(
                                list, 0, HANDLE_LIST, inherited.address(), 3 * Long.BYTES, 0, 0),
                        preparing);
                // This leaves no moment at which the parent's death would strand the process. It fails before Windows
                // 10, and the caller then puts the process in the job.
                Kernel32.UpdateProcThreadAttribute(list, 0, JOB_LIST, jobs.address(), Long.BYTES, 0, 0);
                startup.cb = startup.size();
                startup.flags = STARTF_USESTDHANDLES;
                startup.attributeList = list;
                ProcessInformation created = new ProcessInformation();
                char[] environment = environment(command.environment());
                char[] directory = Kernel32.text(command.directory().normalize());
                int flags =
                        CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT | CREATE_NO_WINDOW;
                patiently(
                        "cannot run " + program + " in " + command.directory(),
                        () -> Kernel32.CreateProcessW(
                                Kernel32.text(program),
                                Kernel32.text(line),
                                0,
                                0,
                                1,
                                flags,
                                environment,
                                directory,
                                startup,
                                created));
                return created;
            } finally {
                Kernel32.DeleteProcThreadAttributeList(list);
            }
        }
    }

    private static long open(Optional<Path> file, boolean append) throws IOException {
        SecurityAttributes inheritable = new SecurityAttributes();
        inheritable.length = inheritable.size();
        inheritable.inheritHandle = 1;
        return patiently(
                "cannot open " + file.map(Path::toString).orElse("NUL"),
                () -> Kernel32.CreateFileW(
                        file.map(Kernel32::path).orElse(Kernel32.text("NUL")),
                        append ? APPEND_ONLY : Kernel32.GENERIC_READ,
                        Kernel32.SHARE_ALL,
                        inheritable,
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
            }
            int error = Native.getLastError();
            if (error != Kernel32.SHARING_VIOLATION || millis > 3000) {
                throw failure(what, error);
            }
            LockSupport.parkNanos(millis * 1_000_000);
        }
    }

    /** Tells what is wrong with the command from what this computer lacks for now. */
    private static IOException failure(String what, int error) {
        return switch (error) {
            case Kernel32.FILE_NOT_FOUND,
                    Kernel32.PATH_NOT_FOUND,
                    Kernel32.ACCESS_DENIED,
                    Kernel32.INVALID_NAME,
                    ERROR_BAD_FORMAT,
                    ERROR_BAD_EXE_FORMAT,
                    ERROR_FILENAME_EXCED_RANGE,
                    ERROR_EXE_MACHINE_TYPE_MISMATCH,
                    ERROR_DIRECTORY,
                    ERROR_ELEVATION_REQUIRED,
                    ERROR_SXS_CANT_GEN_ACTCTX -> new UnrunnableException(what + ": " + Kernel32.describe(error));
            default -> Kernel32.failure(what, error);
        };
    }

    static int priorityClass(Priority priority) throws IOException {
        return switch (priority) {
            case LOWEST -> IDLE_PRIORITY_CLASS;
            case LOW -> BELOW_NORMAL_PRIORITY_CLASS;
            case NORMAL -> NORMAL_PRIORITY_CLASS;
            case HIGH -> ABOVE_NORMAL_PRIORITY_CLASS;
            case HIGHEST -> HIGH_PRIORITY_CLASS;
            case INHERITED ->
                (int) Kernel32.check(
                        Kernel32.GetPriorityClass(Kernel32.GetCurrentProcess()), "cannot read the priority");
        };
    }

    static void apply(Map<String, Optional<String>> changes, Map<String, String> variables) {
        changes.forEach((name, value) ->
                value.ifPresentOrElse(text -> variables.put(name, text), () -> variables.remove(name)));
    }

    private static char[] environment(Map<String, Optional<String>> changes) {
        Map<String, String> variables = new TreeMap<>(WindowsPlatform.INSTANCE.variableNames());
        variables.putAll(System.getenv());
        apply(changes, variables);
        StringBuilder block = new StringBuilder();
        variables.forEach(
                (name, value) -> block.append(name).append('=').append(value).append('\0'));
        return Kernel32.text(block + "\0");
    }
}
