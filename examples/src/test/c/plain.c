// The yardstick for gpu-check: plain CUDA host loops, with the driver's defaults. They do what Measure.java, Calls.java
// and Search.java do, and print the same numbers. This opens the driver itself, so gcc alone builds it.
//
// Usage: plain DEVICE PTX launch|work|pause BODIES SECONDS
//        plain DEVICE PTX calls ROUNDS
//        plain DEVICE PTX search SLICE SEEDS
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// Each use looks its function up once.
#define CU(name, ...) ({ \
    static int (*call)(__typeof__(FIRST(__VA_ARGS__)), ...); \
    check((call = call ?: symbol(#name))(__VA_ARGS__), #name); \
})
#define FIRST(first, ...) first
#define LAUNCH(kernel, items, ...) \
    launch(kernel, items, (void *[]){__VA_ARGS__}, sizeof((void *[]){__VA_ARGS__}) / sizeof(void *))

typedef unsigned long address;
typedef struct { void *function; int guarded; } kernel;

static char ptx[1 << 20];
static void *driver, *stream, *module;

static void check(int code, const char *what) {
    if (code) fprintf(stderr, "%s failed (%d)\n", what, code), exit(1);
}

static void *symbol(const char *name) {
    void *found = dlsym(driver, name);
    check(!found, name);
    return found;
}

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static kernel find(const char *name) {
    kernel found;
    char note[100];
    CU(cuModuleGetFunction, &found.function, module, name);
    snprintf(note, sizeof note, "// baton kernel %s;;guarded", name);
    found.guarded = strstr(ptx, note) != NULL;
    return found;
}

// Adds the hidden arguments that docs/cuda.md describes.
static void launch(kernel chosen, unsigned long items, void **given, int count) {
    unsigned long zero = 0;
    unsigned block = items < 256 ? items : 256;
    void *arguments[16];
    memcpy(arguments, given, count * sizeof *given);
    if (chosen.guarded) arguments[count++] = &items;
    for (int axis = 0; axis < 3; axis++) arguments[count++] = &zero;
    CU(cuLaunchKernel, chosen.function, (unsigned) (items / block), 1, 1, block, 1, 1, 0, stream, arguments, NULL);
}

static address allocate(size_t bytes) {
    address made;
    CU(cuMemAlloc_v2, &made, bytes);
    return made;
}

// Returns the seconds per step.
static double steps_of_bodies(long steps, address bodies, int count, int with_kick) {
    kernel kick = find("kick"), drift = find("drift");
    float dt = 0.002f;
    double began = seconds(CLOCK_MONOTONIC);
    for (long step = 0; step < steps; step++) {
        if (with_kick) LAUNCH(kick, count, &bodies, &count, &dt);
        LAUNCH(drift, count, &bodies, &dt);
    }
    CU(cuStreamSynchronize, stream);
    return (seconds(CLOCK_MONOTONIC) - began) / steps;
}

static double save(void *host, address from, size_t bytes) {
    double began = seconds(CLOCK_MONOTONIC);
    CU(cuMemcpyDtoH_v2, host, from, bytes);
    int file = open("plain.state", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    check(file < 0 || write(file, host, bytes) != (ssize_t) bytes || fsync(file) || close(file), "saving");
    return seconds(CLOCK_MONOTONIC) - began;
}

static int ascending(const void *a, const void *b) { return (*(double *) a > *(double *) b) - (*(double *) a < *(double *) b); }

static void bodies(const char *what, size_t size, double duration) {
    int work = !strcmp(what, "work"), count = work ? size : 32;
    size_t bytes = 16 * size;
    float *host = malloc(bytes);
    for (size_t i = 0; i < 4 * size; i++) host[i] = i % 1000 / 1000.0f;
    address all = allocate(bytes);
    CU(cuMemcpyHtoD_v2, all, host, bytes);
    if (!strcmp(what, "pause")) {
        double pauses[5];
        for (int i = 0; i < 5; i++) pauses[i] = save(host, all, bytes);
        qsort(pauses, 5, sizeof(double), ascending);
        printf("%g 0\n", pauses[2]);
        return;
    }
    long steps = 1;
    double each;
    while ((each = steps_of_bodies(steps, all, count, work)) * steps < 0.5) steps *= 2;
    steps = 1 + duration / each;
    double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    each = steps_of_bodies(steps, all, count, work);
    printf("%g %g\n", each, (seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / (each * steps));
}

// Prints the microseconds of a step: the best of five tries, after one to warm up.
#define TIME(step) { \
    double best = 1e9; \
    for (int attempt = 0; attempt < 6; attempt++) { \
        double began = seconds(CLOCK_MONOTONIC); \
        long steps = 0; \
        for (; seconds(CLOCK_MONOTONIC) - began < 0.15; steps++) step; \
        CU(cuStreamSynchronize, stream); \
        double each = (seconds(CLOCK_MONOTONIC) - began) / steps; \
        best = attempt && each < best ? each : best; \
    } \
    printf("%g\n", 1e6 * best); \
}

// The first six of the rows in Calls.java.
static void calls(int rounds) {
    kernel busy = find("busy");
    int longer = 10 * rounds;
    size_t bytes = 128000000;
    char *host = memset(malloc(bytes), 1, bytes);
    address cells = allocate(bytes), temporary;
    TIME((LAUNCH(busy, 1, &cells, &rounds), CU(cuMemcpyDtoH_v2, (void *) host, cells, sizeof(int))))
    TIME((LAUNCH(busy, 1, &cells, &longer), CU(cuMemcpyDtoH_v2, (void *) host, cells, sizeof(int))))
    TIME((CU(cuMemcpyHtoD_v2, cells, host, sizeof(int)), LAUNCH(busy, 1, &cells, &rounds)))
    TIME((temporary = allocate(sizeof(int) * (1 + rand() % 256)), LAUNCH(busy, 1, &temporary, &rounds),
          CU(cuStreamSynchronize, stream), CU(cuMemFree_v2, temporary)))
    TIME(CU(cuMemcpyHtoD_v2, cells, host, bytes))
    TIME(CU(cuMemcpyDtoH_v2, (void *) host, cells, bytes))
}

static void search(unsigned long slice, unsigned long seeds) {
    static unsigned long hits[65536];
    kernel chosen = find("search");
    unsigned room = sizeof hits / sizeof *hits, count = 0, none = 0;
    unsigned long found = 0;
    int zeros = 20;
    address values = allocate(sizeof hits), counter = allocate(sizeof count);
    CU(cuMemcpyHtoD_v2, counter, &none, sizeof none);
    double began = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    for (unsigned long from = 0; from < seeds; from += slice) {
        LAUNCH(chosen, slice, &from, &zeros, &values, &counter, &room);
        CU(cuMemcpyDtoH_v2, (void *) &count, counter, sizeof count);
        if (count) {
            CU(cuMemcpyDtoH_v2, (void *) hits, values, count * sizeof *hits);
            CU(cuMemcpyHtoD_v2, counter, &none, sizeof none);
            found += count;
        }
    }
    double taken = seconds(CLOCK_MONOTONIC) - began;
    printf("%g %g %lu\n", seeds / taken, (seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / taken, found);
}

int main(int argc, char **argv) {
    check(argc < 5 || argc != (strcmp(argv[3], "calls") ? 6 : 5), "reading the arguments");
    FILE *file = fopen(argv[2], "r");
    check(!file || !fread(ptx, 1, sizeof ptx - 1, file), argv[2]);
    check(!(driver = dlopen("libcuda.so.1", RTLD_NOW)), "opening libcuda.so.1");

    int device;
    void *context;
    CU(cuInit, 0);
    CU(cuDeviceGet, &device, atoi(argv[1]));
    CU(cuCtxCreate_v2, &context, 0, device);
    CU(cuStreamCreate, &stream, 0);
    CU(cuModuleLoadData, &module, ptx);
    if (!strcmp(argv[3], "calls")) calls(atoi(argv[4]));
    else if (!strcmp(argv[3], "search")) search(atol(argv[4]), atol(argv[5]));
    else bodies(argv[3], atol(argv[4]), atof(argv[5]));
    return 0;
}
