// Preloaded by tests, so that programs which were only unpacked into a folder work as if they were installed.
//
// $UNPACKED_CLC  stands for /usr/lib/clc, where Mesa's OpenCL driver insists on finding its built-in functions
// $QEMU_LD_PREFIX  if set, an ARM program that this process starts is run by qemu-aarch64
#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name)) dlsym(RTLD_NEXT, #name))
#define CLC "/usr/lib/clc/"

static const char *moved(const char *path, char room[PATH_MAX]) {
    const char *folder = getenv("UNPACKED_CLC");
    if (!folder || strncmp(path, CLC, strlen(CLC)) != 0) return path;
    return snprintf(room, PATH_MAX, "%s/%s", folder, path + strlen(CLC)), room;
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(rest, int) : 0;
    va_end(rest);
    return REAL(open64)(moved(path, (char[PATH_MAX]){0}), flags, mode);
}

int stat64(const char *path, struct stat64 *facts) { return REAL(stat64)(moved(path, (char[PATH_MAX]){0}), facts); }

static int is_for_arm(const char *path) {
    Elf64_Ehdr header = {0};
    int file = open(path, O_RDONLY);
    int whole = read(file, &header, sizeof header) == sizeof header;
    close(file);
    return whole && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_AARCH64;
}

int execve(const char *path, char *const arguments[], char *const environment[]) {
    if (!getenv("QEMU_LD_PREFIX") || !is_for_arm(path)) return REAL(execve)(path, arguments, environment);
    int count = 0;
    while (arguments[count]) count++;
    char *emulated[count + 4];
    memcpy(emulated, (const char *[]){"qemu-aarch64", "-U", "LD_PRELOAD", path}, 4 * sizeof(char *));
    memcpy(emulated + 4, arguments + 1, count * sizeof(char *));
    return REAL(execve)("/usr/bin/qemu-aarch64", emulated, environment);
}
