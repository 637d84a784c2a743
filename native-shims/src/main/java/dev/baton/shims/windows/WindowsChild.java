package dev.baton.shims.windows;

import dev.baton.shims.os.Child;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.ProcessSet;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A child and its descendants, in a job object that kills them when this process's handle on it closes. */
final class WindowsChild implements Child, ProcessSet {
    private static final int ACCOUNTING = 1;
    private static final int PROCESS_IDS = 3;
    private static final int EXTENDED_LIMITS = 9;

    /** Kill on close, and end a process that crashes without showing a dialog. */
    private static final int LIMITS = 0x2000 | 0x400;

    private static final int SUSPEND_AND_QUERY = 0x800 | 0x400;
    private static final int MAX_ROUNDS = 100;

    /** The statuses of a process that Ctrl-C, a log-off or a shutdown ended, or kept from starting. */
    private static final Set<Integer> ASKED = Set.of(0xC000013A, 0x40010004, 0xC0000142, 0xC000026B);

    private final long job;
    private final long pid;

    /** The handles of the processes that are paused. While one is open, its id cannot be used again. */
    private final Map<Long, Long> paused = new HashMap<>();

    private volatile @Nullable Exit exit;

    private WindowsChild(long job, long pid) {
        this.job = job;
        this.pid = pid;
    }

    static WindowsChild start(Command command, Runnable onExit) throws IOException {
        long job = Kernel32.CreateJobObjectW(0, 0);
        long[] created;
        try {
            created = createIn(job, command);
        } catch (IOException e) {
            Kernel32.CloseHandle(job);
            throw e;
        }
        long process = created[0];
        Kernel32.ResumeThread(created[1]);
        Kernel32.CloseHandle(created[1]);
        WindowsChild child = new WindowsChild(job, created[2]);
        Thread waiter = new Thread(
                () -> {
                    int[] status = new int[1];
                    Kernel32.WaitForSingleObject(process, Kernel32.FOREVER);
                    Kernel32.GetExitCodeProcess(process, status);
                    Kernel32.CloseHandle(process);
                    String code = status[0] < 0 ? "0x" + Integer.toHexString(status[0]) : String.valueOf(status[0]);
                    child.exit = new Exit(status[0] == 0, "exit status " + code, ASKED.contains(status[0]));
                    onExit.run();
                },
                "baton-child");
        waiter.setDaemon(true);
        waiter.start();
        return child;
    }

    private static long[] createIn(long job, Command command) throws IOException {
        int[] limits = new int[36];
        limits[4] = LIMITS;
        if (job == 0 || Kernel32.SetInformationJobObject(job, EXTENDED_LIMITS, limits, 4 * limits.length) == 0) {
            throw Kernel32.failure("cannot make a job object");
        }
        long[] created = Creation.create(command, job);
        if (!isIn(job, created[0]) && Kernel32.AssignProcessToJobObject(job, created[0]) == 0) {
            IOException failure = Kernel32.failure("cannot put " + command.program() + " in a job object");
            Kernel32.TerminateProcess(created[0], 1);
            LongStream.of(created[0], created[1]).forEach(Kernel32::CloseHandle);
            throw failure;
        }
        return created;
    }

    private static boolean isIn(long job, long process) {
        int[] inJob = new int[1];
        return Kernel32.IsProcessInJob(process, job, inJob) != 0 && inJob[0] != 0;
    }

    /** The list starts with two counts: of the members, and of those that there was room for. */
    private long[] members() {
        for (int room = 64; ; room *= 4) {
            long[] list = new long[1 + room];
            Kernel32.QueryInformationJobObject(job, PROCESS_IDS, list, 8 * list.length, 0);
            int listed = (int) (list[0] >>> 32);
            if (listed < room && (int) list[0] <= room) {
                return Arrays.copyOfRange(list, 1, 1 + listed);
            }
        }
    }

    /** Pauses each member once. One may start another just before it is paused or ends, so it looks until none is new. */
    void suspend() {
        Set<Long> seen = new HashSet<>(paused.keySet());
        for (int round = 0, before = -1; seen.size() > before && round < MAX_ROUNDS; round++) {
            before = seen.size();
            for (long member : members()) {
                long process = seen.add(member) ? Kernel32.OpenProcess(SUSPEND_AND_QUERY, 0, (int) member) : 0;
                if (process != 0 && isIn(job, process) && Ntdll.NtSuspendProcess(process) == 0) {
                    paused.put(member, process);
                } else if (process != 0) {
                    Kernel32.CloseHandle(process);
                }
            }
        }
    }

    void resume() {
        for (long process : paused.values()) {
            Ntdll.NtResumeProcess(process);
            Kernel32.CloseHandle(process);
        }
        paused.clear();
    }

    /** User and system time of every member that there has been. */
    double cpuSeconds() {
        long[] accounting = new long[6];
        Kernel32.QueryInformationJobObject(job, ACCOUNTING, accounting, 8 * accounting.length, 0);
        return (accounting[0] + accounting[1]) / 1e7;
    }

    void close() {
        resume();
        Kernel32.CloseHandle(job);
    }

    @Override
    public long pid() {
        return pid;
    }

    @Override
    public Optional<Exit> exit() {
        return Optional.ofNullable(exit);
    }

    @Override
    public ProcessSet tree() {
        return this;
    }

    /** Windows has no request to end that a process without a console or a window would get. */
    @Override
    public void terminate() {
        kill();
    }

    @Override
    public void kill() {
        Kernel32.TerminateJobObject(job, 1);
    }

    @Override
    public boolean isEmpty() {
        return exit != null && members().length == 0;
    }
}
