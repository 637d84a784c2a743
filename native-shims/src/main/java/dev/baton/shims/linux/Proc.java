package dev.baton.shims.linux;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One process, as {@code /proc} showed it.
 *
 * @param ticks its CPU time and that of the children that it has reaped, in hundredths of a second
 * @param started its start time, which tells it from a later process with the same pid
 */
record Proc(
        int pid,
        char state,
        int parent,
        int group,
        int session,
        long ticks,
        int threads,
        long started,
        boolean catchesTerm) {
    private static final boolean LISTS_CHILDREN = new File("/proc/thread-self/children").exists();

    static @Nullable Proc of(int pid) {
        String stat = read("/proc/" + pid + "/stat");
        int name = stat.lastIndexOf(')');
        if (name < 0) {
            return null;
        }
        String[] field = stat.substring(name + 2).split(" ", 33);
        long ticks = 0;
        for (int i = 11; i <= 14; i++) {
            ticks += Long.parseLong(field[i]);
        }
        return new Proc(
                pid,
                field[0].charAt(0),
                Integer.parseInt(field[1]),
                Integer.parseInt(field[2]),
                Integer.parseInt(field[3]),
                ticks,
                Integer.parseInt(field[17]),
                Long.parseLong(field[19]),
                (Long.parseLong(field[31]) >> (Libc.SIGTERM - 1) & 1) != 0);
    }

    /** A main thread that has exited shows as a zombie while the other threads work on. */
    boolean alive() {
        return (state != 'Z' && state != 'X') || threads > 1;
    }

    /** These processes and all their descendants, parents first. */
    static List<Proc> withDescendants(List<Proc> roots) {
        Map<Integer, List<Proc>> table = LISTS_CHILDREN ? null : byParent();
        List<Proc> found = new ArrayList<>(roots);
        for (int i = 0; i < found.size(); i++) {
            Proc proc = found.get(i);
            if (table != null) {
                found.addAll(table.getOrDefault(proc.pid, List.of()));
            } else if (proc.threads == 1) {
                addChildren(proc.pid, String.valueOf(proc.pid), found);
            } else {
                for (String thread : list("/proc/" + proc.pid + "/task")) {
                    addChildren(proc.pid, thread, found);
                }
            }
        }
        return found;
    }

    /** The children of a process's main thread, which is the one that adopts orphans. It may give others too. */
    static List<Proc> adoptedBy(int pid) {
        if (!LISTS_CHILDREN) {
            return byParent().getOrDefault(pid, List.of());
        }
        List<Proc> found = new ArrayList<>();
        addChildren(pid, String.valueOf(pid), found);
        return found;
    }

    private static void addChildren(int pid, String thread, List<Proc> found) {
        for (String child :
                read("/proc/" + pid + "/task/" + thread + "/children").split(" ", -1)) {
            Proc proc = child.isEmpty() ? null : of(Integer.parseInt(child));
            if (proc != null) {
                found.add(proc);
            }
        }
    }

    /** Reads every process, for kernels built without the lists of children. */
    private static Map<Integer, List<Proc>> byParent() {
        Map<Integer, List<Proc>> table = new HashMap<>();
        for (String name : list("/proc")) {
            Proc proc = Character.isDigit(name.charAt(0)) ? of(Integer.parseInt(name)) : null;
            if (proc != null) {
                table.computeIfAbsent(proc.parent, parent -> new ArrayList<>()).add(proc);
            }
        }
        return table;
    }

    static String[] list(String directory) {
        String[] names = new File(directory).list();
        return names == null ? new String[0] : names;
    }

    /** A file's bytes, one to a character; empty if its process has gone. */
    static String read(String file) {
        try (InputStream stream = new FileInputStream(file)) {
            byte[] bytes = new byte[512];
            int length = 0;
            for (int count; (count = stream.read(bytes, length, bytes.length - length)) > 0; ) {
                length += count;
                bytes = length == bytes.length ? Arrays.copyOf(bytes, 2 * length) : bytes;
            }
            return new String(bytes, 0, length, StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }
}
