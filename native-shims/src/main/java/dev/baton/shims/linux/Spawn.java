package dev.baton.shims.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Function;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.NativeBlock;
import dev.baton.shims.os.UnrunnableException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Starts a process in a group of its own, with default signals and none of this process's descriptors. */
final class Spawn {
    private static final int POSIX_SPAWN_SETPGROUP = 0x02;
    private static final int POSIX_SPAWN_SETSIGDEF = 0x04;
    private static final int POSIX_SPAWN_SETSIGMASK = 0x08;
    private static final int POSIX_SPAWN_SETSID = 0x80;
    private static final int O_RDONLY = 0;
    private static final int O_WRONLY = 0x1;
    private static final int O_CREAT = 0x40;
    private static final int O_NOCTTY = 0x100;
    private static final int O_APPEND = 0x400;
    private static final int SIGSET_LONGS = 16;
    private static final @Nullable Function CLOSE_FROM = optional("posix_spawn_file_actions_addclosefrom_np");
    private static final @Nullable Function CHANGE_DIRECTORY = optional("posix_spawn_file_actions_addchdir_np");

    private Spawn() {}

    /** Returns its id. With a session of its own, it also has no controlling terminal. */
    static int start(Command command, boolean ownSession) throws IOException {
        List<String> argv = new ArrayList<>();
        argv.add(asBytes(command.program().toString()));
        for (String argument : command.arguments()) {
            argv.add(asBytes(argument));
        }
        List<Integer> opened = new ArrayList<>();
        try (NativeBlock actionBlock = new NativeBlock(256);
                NativeBlock attributes = new NativeBlock(1024);
                NativeBlock arguments = vector(argv);
                NativeBlock variables = vector(environment(command.environment()))) {
            long actions = actionBlock.address();
            check(Libc.posix_spawn_file_actions_init(actions));
            try {
                redirect(actions, 0, command.stdin(), opened);
                redirect(actions, 1, command.stdout(), opened);
                redirect(actions, 2, Optional.of(command.stderr().orElse(command.log())), opened);
                closeTheRest(actions);
                changeDirectory(actions, command.directory());
                setAttributes(attributes.address(), ownSession);
                int[] pid = new int[1];
                int error = Libc.posix_spawn(
                        pid,
                        Libc.path(command.program()),
                        actions,
                        attributes.address(),
                        arguments.address(),
                        variables.address());
                if (error != 0) {
                    throw failure("cannot run " + command.program(), error);
                }
                return pid[0];
            } finally {
                Libc.posix_spawn_file_actions_destroy(actions);
                for (int descriptor : opened) {
                    Libc.close(descriptor);
                }
            }
        }
    }

    private static void setAttributes(long attributes, boolean ownSession) throws IOException {
        long[] everySignal = new long[SIGSET_LONGS];
        everySignal[0] = -1;
        check(Libc.posix_spawnattr_init(attributes));
        check(Libc.posix_spawnattr_setsigdefault(attributes, everySignal));
        int signals = POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK;
        // Before version 2.26, glibc cannot start a session.
        if (!ownSession || Libc.posix_spawnattr_setflags(attributes, (short) (signals | POSIX_SPAWN_SETSID)) != 0) {
            check(Libc.posix_spawnattr_setflags(attributes, (short) (signals | POSIX_SPAWN_SETPGROUP)));
        }
    }

    private static void check(int error) throws IOException {
        if (error != 0) {
            throw Errno.failure("cannot prepare to start a process", error);
        }
    }

    /** Tells what is wrong with the command from what this computer lacks for now. */
    private static IOException failure(String what, int error) {
        return switch (error) {
            case Errno.ENOENT,
                    Errno.ENOTDIR,
                    Errno.EISDIR,
                    Errno.ELOOP,
                    Errno.ENAMETOOLONG,
                    Errno.EACCES,
                    Errno.EPERM,
                    Errno.ENOEXEC,
                    Errno.ELIBBAD,
                    Errno.E2BIG,
                    Errno.EINVAL -> new UnrunnableException(what + ": " + Errno.text(error));
            default -> Errno.failure(what, error);
        };
    }

    /** Opens the file here and not in the child, so that a failure can name it. */
    private static void redirect(long actions, int target, Optional<Path> file, List<Integer> opened)
            throws IOException {
        if (file.isPresent()) {
            int flags = target == 0 ? O_RDONLY : O_WRONLY | O_CREAT | O_APPEND;
            int descriptor = Libc.open(Libc.path(file.get()), flags | O_NOCTTY | Libc.O_CLOEXEC, 0666);
            if (descriptor < 0) {
                throw failure("cannot open " + file.get(), Errno.last());
            }
            opened.add(descriptor);
            check(Libc.posix_spawn_file_actions_adddup2(actions, descriptor, target));
        }
    }

    private static void closeTheRest(long actions) throws IOException {
        if (CLOSE_FROM != null) {
            check(CLOSE_FROM.invokeInt(new Object[] {actions, 3}));
            return;
        }
        for (int descriptor : Proc.numbersIn("/proc/self/fd")) {
            if (descriptor > 2) {
                check(Libc.posix_spawn_file_actions_addclose(actions, descriptor));
            }
        }
    }

    private static void changeDirectory(long actions, Path directory) throws IOException {
        byte[] inside = Libc.path(directory.resolve("."));
        if (Libc.access(inside, Libc.F_OK) != 0) {
            int error = Errno.last();
            throw error == Errno.ENOENT
                    ? new UnrunnableException("the directory " + directory + " is missing")
                    : failure("cannot enter " + directory, error);
        } else if (CHANGE_DIRECTORY != null) {
            check(CHANGE_DIRECTORY.invokeInt(new Object[] {actions, inside}));
        } else if (!Files.isSameFile(directory, Path.of("."))) {
            throw new UnrunnableException("running a task in " + directory + " needs glibc 2.29 or later");
        }
    }

    private static List<String> environment(Map<String, Optional<String>> changes) throws IOException {
        List<String> variables = new ArrayList<>();
        for (String variable : inherited()) {
            int equals = variable.indexOf('=');
            if (equals > 0 && !changes.containsKey(variable.substring(0, equals))) {
                variables.add(variable);
            }
        }
        for (Map.Entry<String, Optional<String>> change : changes.entrySet()) {
            if (change.getValue().isPresent()) {
                variables.add(asBytes(change.getKey() + "=" + change.getValue().get()));
            }
        }
        return variables;
    }

    /** Kept as bytes, so that values in any encoding reach the child unchanged. */
    private static String[] inherited() throws IOException {
        // Not Proc.read, for which a file that is hidden is an empty one.
        byte[] variables = Files.readAllBytes(Path.of("/proc/self/environ"));
        return new String(variables, StandardCharsets.ISO_8859_1).split("\0", -1);
    }

    private static String asBytes(String text) {
        return new String(text.getBytes(UTF_8), StandardCharsets.ISO_8859_1);
    }

    /** A null-terminated array of pointers, followed by the strings that they point to. */
    private static NativeBlock vector(List<String> strings) {
        int table = 8 * (strings.size() + 1);
        byte[] text = (String.join("\0", strings) + "\0").getBytes(StandardCharsets.ISO_8859_1);
        NativeBlock block = new NativeBlock(table + text.length);
        ByteBuffer buffer = block.buffer();
        long next = block.address() + table;
        for (String string : strings) {
            buffer.putLong(next);
            next += string.length() + 1;
        }
        buffer.putLong(0).put(text);
        return block;
    }

    /** A function that older versions of glibc lack. */
    private static @Nullable Function optional(String name) {
        try {
            return Libc.LIBRARY.getFunction(name);
        } catch (UnsatisfiedLinkError e) {
            return null;
        }
    }
}
