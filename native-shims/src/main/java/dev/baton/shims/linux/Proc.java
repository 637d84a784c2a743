package dev.baton.shims.linux;

import dev.baton.shims.os.ProcessSet.Reaction;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One process, as {@code /proc} showed it.
 *
 * @param terminal its controlling terminal, or 0
 * @param ticks its CPU time and that of the children that it has reaped, in hundredths of a second
 * @param started its start time, which tells it from a later process with the same pid
 * @param handled the signals that it catches or blocks, a bit for each
 * @param ignored the signals that it ignores
 */
record Proc(
        int pid,
        char state,
        int parent,
        int group,
        int session,
        int terminal,
        long ticks,
        int threads,
        long started,
        long handled,
        long ignored) {
    // The fields of /proc/PID/stat that follow the program's name.
    private static final int STATE = 0;
    private static final int PPID = 1;
    private static final int PGRP = 2;
    private static final int SESSION = 3;
    private static final int TTY_NR = 4;
    private static final int UTIME = 11;
    private static final int CSTIME = 14;
    private static final int NUM_THREADS = 17;
    private static final int STARTTIME = 19;
    private static final int BLOCKED = 29;
    private static final int SIGIGNORE = 30;
    private static final int SIGCATCH = 31;

    /** Without these lists every process is read, which is slower and gives the same answer. */
    private static final boolean LISTS_CHILDREN = new File("/proc/thread-self/children").exists();

    /** Null if it has gone. */
    static @Nullable Proc of(int pid) throws IOException {
        String stat = read("/proc/" + pid + "/stat");
        int name = stat.lastIndexOf(')');
        if (name < 0) {
            return null;
        }
        String[] field = stat.substring(name + 2).split(" ", SIGCATCH + 2);
        long ticks = 0;
        for (int i = UTIME; i <= CSTIME; i++) {
            ticks += Long.parseLong(field[i]);
        }
        return new Proc(
                pid,
                field[STATE].charAt(0),
                Integer.parseInt(field[PPID]),
                Integer.parseInt(field[PGRP]),
                Integer.parseInt(field[SESSION]),
                Integer.parseInt(field[TTY_NR]),
                ticks,
                Integer.parseInt(field[NUM_THREADS]),
                Long.parseLong(field[STARTTIME]),
                Long.parseUnsignedLong(field[SIGCATCH]) | Long.parseUnsignedLong(field[BLOCKED]),
                Long.parseUnsignedLong(field[SIGIGNORE]));
    }

    Reaction reactionTo(int signal) {
        long bit = 1L << (signal - 1);
        return (ignored & bit) != 0 ? Reaction.IGNORES : (handled & bit) != 0 ? Reaction.HANDLES : Reaction.ENDS;
    }

    /** A main thread that has exited shows as a zombie while the other threads work on. */
    boolean alive() {
        return (state != 'Z' && state != 'X') || threads > 1;
    }

    /** These processes and all their descendants, parents first. */
    static List<Proc> withDescendants(List<Proc> roots) throws IOException {
        Map<Integer, List<Proc>> table = LISTS_CHILDREN ? null : byParent();
        List<Proc> found = new ArrayList<>(roots);
        for (int i = 0; i < found.size(); i++) {
            Proc proc = found.get(i);
            if (table != null) {
                found.addAll(table.getOrDefault(proc.pid, List.of()));
            } else if (proc.threads == 1) {
                addChildren(proc.pid, proc.pid, found);
            } else {
                for (int thread : proc.threadIds()) {
                    addChildren(proc.pid, thread, found);
                }
            }
        }
        return found;
    }

    /** The children of a process's main thread, which is the one that adopts orphans. It may give others too. */
    static List<Proc> adoptedBy(int pid) throws IOException {
        if (!LISTS_CHILDREN) {
            return byParent().getOrDefault(pid, List.of());
        }
        List<Proc> found = new ArrayList<>();
        addChildren(pid, pid, found);
        return found;
    }

    private static void addChildren(int pid, int thread, List<Proc> found) throws IOException {
        for (String child :
                read("/proc/" + pid + "/task/" + thread + "/children").split(" ", -1)) {
            Proc proc = child.isEmpty() ? null : of(Integer.parseInt(child));
            if (proc != null) {
                found.add(proc);
            }
        }
    }

    /** Reads every process, for kernels built without the lists of children. */
    private static Map<Integer, List<Proc>> byParent() throws IOException {
        Map<Integer, List<Proc>> table = new HashMap<>();
        for (int pid : all()) {
            Proc proc = of(pid);
            if (proc != null) {
                table.computeIfAbsent(proc.parent, parent -> new ArrayList<>()).add(proc);
            }
        }
        return table;
    }

    /** The id of every process. */
    static List<Integer> all() throws IOException {
        return numbersIn("/proc");
    }

    private List<Integer> threadIds() throws IOException {
        try {
            return numbersIn("/proc/" + pid + "/task");
        } catch (IOException e) {
            if (of(pid) != null) {
                throw e;
            }
            return List.of();
        }
    }

    /** The entries of a directory whose names are numbers. */
    static List<Integer> numbersIn(String directory) throws IOException {
        List<Integer> numbers = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(Path.of(directory))) {
            for (Path entry : entries) {
                String name = String.valueOf(entry.getFileName());
                if (Character.isDigit(name.charAt(0))) {
                    numbers.add(Integer.parseInt(name));
                }
            }
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        }
        return numbers;
    }

    /** A size from {@code /proc/PID/status}, in bytes; 0 if the process has gone. */
    static long size(long pid, String field) throws IOException {
        Matcher size = Pattern.compile(field + ":\\s*(\\d+) kB").matcher(read("/proc/" + pid + "/status"));
        return size.find() ? 1024 * Long.parseLong(size.group(1)) : 0;
    }

    /** A file's bytes, one to a character; empty if its process has gone, or is hidden from this user. */
    static String read(String file) throws IOException {
        int descriptor = Libc.open(Libc.text(file), Libc.O_CLOEXEC, 0);
        int error = descriptor < 0 ? Errno.last() : 0;
        StringBuilder text = new StringBuilder();
        if (descriptor >= 0) {
            try {
                byte[] bytes = new byte[1024];
                long count;
                while ((count = Libc.read(descriptor, bytes, bytes.length)) > 0) {
                    text.append(new String(bytes, 0, (int) count, StandardCharsets.ISO_8859_1));
                }
                error = count < 0 ? Errno.last() : 0;
            } finally {
                Libc.close(descriptor);
            }
        }
        return switch (error) {
            case 0 -> text.toString();
            case Errno.ENOENT, Errno.ESRCH, Errno.EPERM, Errno.EACCES -> "";
            default -> throw Errno.onFile(file, error);
        };
    }
}
