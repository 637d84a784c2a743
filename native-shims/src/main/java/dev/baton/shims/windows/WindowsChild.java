package dev.baton.shims.windows;

import com.sun.jna.Native;
import dev.baton.shims.os.Child;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.ProcessSet;
import dev.baton.shims.os.Threads;
import dev.baton.shims.windows.Structures.JobAccounting;
import dev.baton.shims.windows.Structures.JobLimits;
import dev.baton.shims.windows.Structures.JobProcessIds;
import dev.baton.shims.windows.Structures.ProcessInformation;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A child and its descendants, in a job object that kills them when this process's handle on it closes. */
final class WindowsChild implements Child, ProcessSet {
    private static final int ACCOUNTING = 1;
    private static final int PROCESS_IDS = 3;
    private static final int EXTENDED_LIMITS = 9;

    private static final int LIMIT_KILL_ON_JOB_CLOSE = 0x2000;

    /** Ends a process that crashes, without showing a dialog. */
    private static final int LIMIT_DIE_ON_UNHANDLED_EXCEPTION = 0x400;

    private static final int PROCESS_SUSPEND_RESUME = 0x800;
    private static final int PROCESS_QUERY_INFORMATION = 0x400;
    private static final int MAX_ROUNDS = 100;

    private static final int STATUS_CONTROL_C_EXIT = 0xC000013A;
    private static final int DBG_TERMINATE_PROCESS = 0x40010004;
    private static final int STATUS_DLL_INIT_FAILED = 0xC0000142;
    private static final int STATUS_DLL_INIT_FAILED_LOGOFF = 0xC000026B;
    private static final int STATUS_NO_MEMORY = 0xC0000017;
    private static final int STATUS_COMMITMENT_LIMIT = 0xC000012D;

    /** The statuses of a process that Ctrl-C, a log-off or a shutdown ended, or kept from starting. */
    private static final Set<Integer> ASKED =
            Set.of(STATUS_CONTROL_C_EXIT, DBG_TERMINATE_PROCESS, STATUS_DLL_INIT_FAILED, STATUS_DLL_INIT_FAILED_LOGOFF);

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
        long job = Kernel32.check(Kernel32.CreateJobObjectW(0, 0), "cannot make a job object");
        try {
            JobLimits limits = new JobLimits();
            limits.limitFlags = LIMIT_KILL_ON_JOB_CLOSE | LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
            Kernel32.check(
                    Kernel32.SetInformationJobObject(job, EXTENDED_LIMITS, limits, limits.size()),
                    "cannot set up a job object");
            return run(job, ProcessCreation.create(command, job), command, onExit);
        } catch (IOException e) {
            Kernel32.CloseHandle(job);
            throw e;
        }
    }

    /** Lets a process that was created suspended run, or else ends it. */
    private static WindowsChild run(long job, ProcessInformation created, Command command, Runnable onExit)
            throws IOException {
        try {
            if (!isIn(job, created.process)) {
                Kernel32.check(
                        Kernel32.AssignProcessToJobObject(job, created.process),
                        "cannot put " + command.program() + " in a job object");
            }
            Kernel32.check(
                    Kernel32.SetPriorityClass(created.process, ProcessCreation.priorityClass(command.priority())),
                    "cannot set a priority");
            if (Kernel32.ResumeThread(created.thread) == -1) {
                throw Kernel32.failure("cannot run " + command.program(), Native.getLastError());
            }
            WindowsChild child = new WindowsChild(job, Integer.toUnsignedLong(created.processId));
            Threads.start("baton-child", () -> child.await(created.process, onExit));
            return child;
        } catch (IOException e) {
            Kernel32.TerminateProcess(created.process, 1);
            Kernel32.CloseHandle(created.process);
            throw e;
        } finally {
            Kernel32.CloseHandle(created.thread);
        }
    }

    private void await(long process, Runnable onExit) {
        // A child whose status is lost counts as killed, since it can be run again.
        Exit found = new Exit(Ending.KILLED, "an unknown exit status", false);
        try {
            int[] status = new int[1];
            if (Kernel32.WaitForSingleObject(process, Kernel32.FOREVER) == 0
                    && Kernel32.GetExitCodeProcess(process, status) != 0) {
                found = exitOf(status[0]);
            }
            Kernel32.CloseHandle(process);
        } finally {
            exit = found;
            onExit.run();
        }
    }

    private static Exit exitOf(int status) {
        boolean killed = ASKED.contains(status) || status == STATUS_NO_MEMORY || status == STATUS_COMMITMENT_LIMIT;
        return new Exit(
                status == 0 ? Ending.SUCCESS : killed ? Ending.KILLED : Ending.FAILURE,
                "exit status " + (status < 0 ? "0x" + Integer.toHexString(status) : String.valueOf(status)),
                ASKED.contains(status));
    }

    private static boolean isIn(long job, long process) throws IOException {
        int[] inJob = new int[1];
        Kernel32.check(Kernel32.IsProcessInJob(process, job, inJob), "cannot tell a process's job object");
        return inJob[0] != 0;
    }

    private long[] ids() throws IOException {
        for (int room = 64; ; room *= 4) {
            JobProcessIds list = new JobProcessIds(room);
            if (Kernel32.QueryInformationJobObject(job, PROCESS_IDS, list, list.size(), 0) == 0) {
                if (Native.getLastError() != Kernel32.MORE_DATA) {
                    throw Kernel32.failure("cannot list a task's processes", Native.getLastError());
                }
            } else if (list.listed < room && list.assigned <= room) {
                return Arrays.copyOf(list.ids, list.listed);
            }
        }
    }

    /** Pauses each member once. One may start another just before it is paused or ends, so it looks until none is new. */
    void suspend() throws IOException {
        Set<Long> seen = new HashSet<>(paused.keySet());
        for (int round = 0, before = -1; seen.size() > before && round < MAX_ROUNDS; round++) {
            before = seen.size();
            for (long member : ids()) {
                if (seen.add(member)) {
                    pause(member);
                }
            }
        }
    }

    private void pause(long member) throws IOException {
        long process = Kernel32.OpenProcess(PROCESS_SUSPEND_RESUME | PROCESS_QUERY_INFORMATION, 0, (int) member);
        if (process == 0) {
            int error = Native.getLastError();
            if (error == Kernel32.INVALID_PARAMETER || error == Kernel32.ACCESS_DENIED) {
                // It has gone, or is out of this user's reach.
                return;
            }
            throw Kernel32.failure("cannot pause process " + member, error);
        }
        try {
            // Pausing fails for a process that is ending.
            if (isIn(job, process) && Ntdll.NtSuspendProcess(process) == 0) {
                paused.put(member, process);
            }
        } finally {
            if (!paused.containsKey(member)) {
                Kernel32.CloseHandle(process);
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
    double cpuSeconds() throws IOException {
        JobAccounting accounting = new JobAccounting();
        Kernel32.check(
                Kernel32.QueryInformationJobObject(job, ACCOUNTING, accounting, accounting.size(), 0),
                "cannot read a task's CPU time");
        return (accounting.totalUserTime + accounting.totalKernelTime) / 1e7;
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

    /** The whole job object counts as one member, as it can only be ended as one. */
    @Override
    public List<Member> members() throws IOException {
        return exit != null && ids().length == 0 ? List.of() : List.of(new Member(pid, 0, Reaction.ENDS));
    }

    /** Windows has no request to end that a process without a console or a window would get. */
    @Override
    public void terminate(Member member) throws IOException {
        if (member.pid() == pid) {
            kill();
        }
    }

    @Override
    public void kill() throws IOException {
        Kernel32.check(Kernel32.TerminateJobObject(job, 1), "cannot end a task's processes");
    }
}
