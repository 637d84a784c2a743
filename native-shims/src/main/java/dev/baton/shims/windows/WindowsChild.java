package dev.baton.shims.windows;

import dev.baton.shims.os.Child;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.ProcessSet;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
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

    private static final int SUSPEND_RESUME = 0x800;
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
        long[] created = Creation.create(command);
        long process = created[0];
        long job = Kernel32.CreateJobObjectW(0, 0);
        int[] limits = new int[36];
        limits[4] = LIMITS;
        if (job == 0
                || Kernel32.SetInformationJobObject(job, EXTENDED_LIMITS, limits, 4 * limits.length) == 0
                || Kernel32.AssignProcessToJobObject(job, process) == 0) {
            IOException failure = Kernel32.failure("cannot put " + command.program() + " in a job object");
            Kernel32.TerminateProcess(process, 1);
            LongStream.of(process, created[1], job).forEach(Kernel32::CloseHandle);
            throw failure;
        }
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

    private long[] members() {
        long[] list = new long[64];
        while (Kernel32.QueryInformationJobObject(job, PROCESS_IDS, list, 8 * list.length, 0) == 0
                && list.length < 1 << 20) {
            list = new long[4 * list.length];
        }
        return Arrays.copyOfRange(list, 1, 1 + (int) (list[0] >>> 32));
    }

    /** Pauses each member once, looking again until no new one appears. */
    void suspend() {
        for (int round = 0, before = -1; paused.size() > before && round < MAX_ROUNDS; round++) {
            before = paused.size();
            for (long member : members()) {
                long process = paused.containsKey(member)
                        ? 0
                        : Kernel32.OpenProcess(SUSPEND_RESUME | Kernel32.QUERY_LIMITED | 0x400, 0, (int) member);
                int[] inJob = new int[1];
                if (process != 0
                        && Kernel32.IsProcessInJob(process, job, inJob) != 0
                        && inJob[0] != 0
                        && Ntdll.NtSuspendProcess(process) == 0) {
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
