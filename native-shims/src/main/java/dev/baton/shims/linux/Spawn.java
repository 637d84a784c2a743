package dev.baton.shims.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Function;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.NativeBlock;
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
    private static final short SET_GROUP_SIGNALS_AND_MASK = 0x02 | 0x04 | 0x08;
    private static final int APPEND = 0x1 | 0x40 | 0x400;
    private static final @Nullable Function CLOSE_FROM = optional("posix_spawn_file_actions_addclosefrom_np");
    private static final @Nullable Function CHANGE_DIRECTORY = optional("posix_spawn_file_actions_addchdir_np");

    /** Kept as bytes, so that values in any encoding reach the child unchanged. */
    private static final String[] INHERITED = Proc.read("/proc/self/environ").split("\0", -1);

    private Spawn() {}

    static int start(Command command) throws IOException {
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
            Libc.posix_spawn_file_actions_init(actions);
            try {
                redirect(actions, 0, command.stdin(), opened);
                redirect(actions, 1, command.stdout(), opened);
                redirect(actions, 2, Optional.of(command.stderr().orElse(command.log())), opened);
                closeTheRest(actions);
                changeDirectory(actions, command.directory());
                long[] everySignal = new long[16];
                everySignal[0] = -1;
                Libc.posix_spawnattr_init(attributes.address());
                Libc.posix_spawnattr_setflags(attributes.address(), SET_GROUP_SIGNALS_AND_MASK);
                Libc.posix_spawnattr_setsigdefault(attributes.address(), everySignal);
                int[] pid = new int[1];
                int error = Libc.posix_spawn(
                        pid,
                        Libc.text(command.program()),
                        actions,
                        attributes.address(),
                        arguments.address(),
                        variables.address());
                if (error != 0) {
                    throw Libc.failure("cannot run " + command.program(), error);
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

    /** Opens the file here and not in the child, so that a failure can name it. */
    private static void redirect(long actions, int target, Optional<Path> file, List<Integer> opened)
            throws IOException {
        if (file.isPresent()) {
            int descriptor = Libc.openChecked(file.get(), target == 0 ? 0 : APPEND);
            opened.add(descriptor);
            Libc.posix_spawn_file_actions_adddup2(actions, descriptor, target);
        }
    }

    private static void closeTheRest(long actions) {
        if (CLOSE_FROM != null) {
            CLOSE_FROM.invokeInt(new Object[] {actions, 3});
            return;
        }
        for (String name : Proc.list("/proc/self/fd")) {
            if (Integer.parseInt(name) > 2) {
                Libc.posix_spawn_file_actions_addclose(actions, Integer.parseInt(name));
            }
        }
    }

    private static void changeDirectory(long actions, Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            throw new IOException("the directory " + directory + " is missing");
        } else if (CHANGE_DIRECTORY != null) {
            CHANGE_DIRECTORY.invokeInt(new Object[] {actions, Libc.text(directory)});
        } else if (!Files.isSameFile(directory, Path.of("."))) {
            throw new IOException("running a task in " + directory + " needs glibc 2.29 or later");
        }
    }

    private static List<String> environment(Map<String, Optional<String>> changes) {
        List<String> variables = new ArrayList<>();
        for (String variable : INHERITED) {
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

    private static @Nullable Function optional(String name) {
        try {
            return Libc.LIBRARY.getFunction(name);
        } catch (UnsatisfiedLinkError e) {
            return null;
        }
    }
}
