/*
 * Runs a program, and makes one of its file calls fail: fail_call PROGRAM ARGUMENT...
 *
 * It traces system calls, so it sees those of the JDK, of native bindings and of the C library alike. It follows
 * the program's threads but not its children. The program takes this process's place, so its parent sees it directly.
 *
 * FAIL_WITH   kill, or the number of an error. Without it the program just runs.
 * FAIL_AT     which of the calls that could meet that fault does, from 1. With 0, none does.
 * FAIL_BELOW  the directory whose files count. What the program reads about processes in /proc counts too.
 * FAIL_LOG    a file that gets a line for each such call, up to the one that fails.
 */
#define _GNU_SOURCE
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NONE = -1, CHANGES = 1, NEEDS_SPACE = 2 | CHANGES, OPENS = 4, LENGTH = 4096, LOADER_BYTES = 1 << 18 };

/* Which arguments are a descriptor and a path. Any call can meet EIO; the traits say what else. */
static const struct call {
    long number;
    const char *name;
    int descriptor, path, traits;
} calls[] = {
#define CALL(name, descriptor, path, traits) {SYS_##name, #name, descriptor, path, traits}
    CALL(open, NONE, 0, OPENS), CALL(openat, 0, 1, OPENS),
    CALL(read, 0, NONE, 0), CALL(pread64, 0, NONE, 0), CALL(readv, 0, NONE, 0), CALL(getdents64, 0, NONE, 0),
    CALL(write, 0, NONE, NEEDS_SPACE), CALL(pwrite64, 0, NONE, NEEDS_SPACE), CALL(writev, 0, NONE, NEEDS_SPACE),
    CALL(sendfile, 0, NONE, NEEDS_SPACE), CALL(copy_file_range, 2, NONE, NEEDS_SPACE),
    CALL(fsync, 0, NONE, NEEDS_SPACE), CALL(fdatasync, 0, NONE, NEEDS_SPACE), CALL(syncfs, 0, NONE, NEEDS_SPACE),
    CALL(sync_file_range, 0, NONE, NEEDS_SPACE), CALL(ftruncate, 0, NONE, CHANGES),
    CALL(stat, NONE, 0, 0), CALL(lstat, NONE, 0, 0), CALL(fstat, 0, NONE, 0), CALL(newfstatat, 0, 1, 0),
    CALL(statx, 0, 1, 0), CALL(access, NONE, 0, 0), CALL(faccessat, 0, 1, 0), CALL(faccessat2, 0, 1, 0),
    CALL(readlink, NONE, 0, 0), CALL(readlinkat, 0, 1, 0),
    CALL(rename, NONE, 1, NEEDS_SPACE), CALL(renameat, 2, 3, NEEDS_SPACE), CALL(renameat2, 2, 3, NEEDS_SPACE),
    CALL(mkdir, NONE, 0, NEEDS_SPACE), CALL(mkdirat, 0, 1, NEEDS_SPACE),
    CALL(link, NONE, 1, NEEDS_SPACE), CALL(linkat, 2, 3, NEEDS_SPACE),
    CALL(symlink, NONE, 1, NEEDS_SPACE), CALL(symlinkat, 1, 2, NEEDS_SPACE),
    CALL(unlink, NONE, 0, CHANGES), CALL(unlinkat, 0, 1, CHANGES), CALL(rmdir, NONE, 0, CHANGES),
    CALL(chmod, NONE, 0, CHANGES), CALL(fchmod, 0, NONE, CHANGES), CALL(fchmodat, 0, 1, CHANGES),
    CALL(utimensat, 0, 1, CHANGES),
};

static int error;
static const char *below;

/* The file that a call is about, as an absolute path. */
static void file_of(pid_t thread, const struct call *call, const unsigned long long *arguments, char *file) {
    char name[LENGTH] = "", link[64];
    if (call->path != NONE && arguments[call->path]) {
        /* In two parts, as the second page may not be mapped. */
        char *address = (char *)arguments[call->path];
        size_t first = LENGTH - (size_t)address % LENGTH;
        struct iovec here = {name, LENGTH - 1}, there[] = {{address, first}, {address + first, LENGTH - first}};
        process_vm_readv(thread, &here, 1, there, 2, 0);
    }
    int descriptor = call->descriptor == NONE ? AT_FDCWD : (int)arguments[call->descriptor];
    snprintf(link, sizeof link, descriptor == AT_FDCWD ? "/proc/%d/cwd" : "/proc/%d/fd/%d", thread, descriptor);
    ssize_t length = name[0] == '/' ? 0 : readlink(link, file, LENGTH - 1);
    sprintf(file + (length > 0 ? length : 0), "%s%s", length > 0 && name[0] ? "/" : "", name);
}

static int can_fail(const struct call *call, const unsigned long long *arguments, const char *file) {
    int opens = call->traits & OPENS, creates = opens && arguments[call->path + 1] & O_CREAT;
    if (strncmp(file, below, strlen(below))) {
        int process, end = 0;
        sscanf(file, "/proc/%d/%n", &process, &end);
        return error == EMFILE && opens && (end || !strcmp(file, "/proc") || !strcmp(file, "/proc/self/environ"));
    }
    if (error == EMFILE) return opens;
    if (error == ENOSPC) return creates || call->traits == NEEDS_SPACE;
    /* A kill at a call that only looks leaves the same files as a kill at the next call that changes one. */
    return error || creates || call->traits & CHANGES;
}

/* Whether code at this address is the dynamic loader's, which looks for each library all along the client's path. */
static int is_in_loader(pid_t thread, unsigned long long address) {
    char name[64];
    snprintf(name, sizeof name, "/proc/%d/auxv", thread);
    FILE *facts = fopen(name, "r");
    Elf64_auxv_t fact = {0};
    while (facts && fread(&fact, sizeof fact, 1, facts) && fact.a_type != AT_BASE) continue;
    if (facts) fclose(facts);
    return address - fact.a_un.a_val < LOADER_BYTES;
}

static int is_the_one(pid_t thread, const struct user_regs_struct *registers, FILE *log) {
    static int count, by_bytes;
    unsigned long long arguments[] = {registers->rdi, registers->rsi, registers->rdx, registers->r10};
    char file[2 * LENGTH + 2];
    for (const struct call *call = calls; call < calls + sizeof calls / sizeof *calls; call++) {
        if (call->number == (long)registers->orig_rax) {
            file_of(thread, call, arguments, file);
            if (!can_fail(call, arguments, file) || is_in_loader(thread, registers->rip)) return 0;
            /* A shell reads a file byte by byte. That counts as one call. */
            int goes_on = by_bytes;
            by_bytes = call->number == SYS_read && arguments[2] == 1;
            if (by_bytes && goes_on) return 0;
            fprintf(log, "%s %s\n", call->name, file);
            fflush(log);
            return ++count == atoi(getenv("FAIL_AT"));
        }
    }
    return 0;
}

/* Returns after the fault. The system then lets the program go on untraced. */
static void trace(pid_t program, FILE *log) {
    pid_t thread, failing = 0;
    for (int status; (thread = waitpid(-1, &status, __WALL)) > 0;) {
        struct user_regs_struct registers;
        int in_call = WIFSTOPPED(status) && WSTOPSIG(status) == (SIGTRAP | 0x80);
        if (in_call && !ptrace(PTRACE_GETREGS, thread, 0, &registers)) {
            if (thread == failing) {
                registers.rax = -error;
                ptrace(PTRACE_SETREGS, thread, 0, &registers);
                return;
            }
            /* A call has this result from when it is entered until it has run. */
            if (!failing && (long)registers.rax == -ENOSYS && is_the_one(thread, &registers, log)) {
                registers.orig_rax = -1;
                ptrace(PTRACE_SETREGS, thread, 0, &registers);
                failing = thread;
                if (!error) {
                    kill(program, SIGKILL);
                    return;
                }
            }
        }
        int is_signal = WIFSTOPPED(status) && !in_call && !(status >> 16);
        ptrace(PTRACE_SYSCALL, thread, 0, is_signal ? WSTOPSIG(status) : 0);
    }
}

int main(int count, char **words) {
    int attached[2];
    char byte;
    if (getenv("FAIL_WITH")) {
        error = atoi(getenv("FAIL_WITH"));
        below = getenv("FAIL_BELOW");
        pid_t program = getpid();
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
        if (pipe2(attached, O_CLOEXEC)) return 99;
        /* The tracer is a grandchild whose parent has gone, so that the program does not take it for its own. */
        if (!fork()) {
            if (!fork() && !ptrace(PTRACE_SEIZE, program, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE)) {
                FILE *log = fopen(getenv("FAIL_LOG"), "w");
                ptrace(PTRACE_INTERRUPT, program, 0, 0);
                if (log && write(attached[1], "", 1) == 1) trace(program, log);
            }
            _exit(0);
        }
        close(attached[1]);
        if (wait(NULL) < 0 || read(attached[0], &byte, 1) != 1) return fputs("cannot trace\n", stderr), 99;
    }
    execv(words[1], words + 1);
    return perror(words[1]), 99;
}
