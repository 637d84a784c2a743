// The yardstick for gpu-check: the N-body example's kernels in a plain CUDA host loop, with the driver's defaults.
// It does what Measure.java does, and prints the same two numbers. It opens the driver itself, so gcc alone builds it.
//
// Usage: plain DEVICE PTX launch|work|pause SIZE SECONDS
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define CU(name, ...) check(((int (*)(__typeof__(FIRST(__VA_ARGS__)), ...)) symbol(#name))(__VA_ARGS__), #name)
#define FIRST(first, ...) first

typedef int launcher(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **);

static void *driver, *stream, *kick, *drift;
static launcher *launch_kernel;
static unsigned long bodies;
static int count;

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

static void launch(void *kernel, void **arguments) {
    int block = count < 256 ? count : 256;
    check(launch_kernel(kernel, count / block, 1, 1, block, 1, 1, 0, stream, arguments, NULL), "cuLaunchKernel");
}

// Returns the seconds per step.
static double run(long steps, int with_kick) {
    float dt = 0.002f;
    double began = seconds(CLOCK_MONOTONIC);
    for (long step = 0; step < steps; step++) {
        if (with_kick) launch(kick, (void *[]){&bodies, &count, &dt});
        launch(drift, (void *[]){&bodies, &dt});
    }
    CU(cuStreamSynchronize, stream);
    return (seconds(CLOCK_MONOTONIC) - began) / steps;
}

static double save(void *host, size_t bytes) {
    double began = seconds(CLOCK_MONOTONIC);
    CU(cuMemcpyDtoH_v2, host, bodies, bytes);
    int file = open("plain.state", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    check(file < 0 || write(file, host, bytes) != (ssize_t) bytes || fsync(file) || close(file), "saving");
    return seconds(CLOCK_MONOTONIC) - began;
}

static int ascending(const void *a, const void *b) { return (*(double *) a > *(double *) b) - (*(double *) a < *(double *) b); }

int main(int argc, char **argv) {
    static char ptx[1 << 20];
    check(argc != 6, "reading the arguments");
    FILE *file = fopen(argv[2], "r");
    check(!file || !fread(ptx, 1, sizeof ptx - 1, file), argv[2]);
    check(!(driver = dlopen("libcuda.so.1", RTLD_NOW)), "opening libcuda.so.1");
    launch_kernel = symbol("cuLaunchKernel");

    int device, work = !strcmp(argv[3], "work");
    void *context, *module;
    size_t size = atol(argv[4]), bytes = 16 * size;
    count = work ? size : 32;
    float *host = malloc(bytes);
    for (size_t i = 0; i < 4 * size; i++) host[i] = i % 1000 / 1000.0f;
    CU(cuInit, 0);
    CU(cuDeviceGet, &device, atoi(argv[1]));
    CU(cuCtxCreate_v2, &context, 0, device);
    CU(cuStreamCreate, &stream, 0);
    CU(cuModuleLoadData, &module, ptx);
    CU(cuModuleGetFunction, &kick, module, "kick");
    CU(cuModuleGetFunction, &drift, module, "drift");
    CU(cuMemAlloc_v2, &bodies, bytes);
    CU(cuMemcpyHtoD_v2, bodies, host, bytes);

    if (!strcmp(argv[3], "pause")) {
        double pauses[5];
        for (int i = 0; i < 5; i++) pauses[i] = save(host, bytes);
        qsort(pauses, 5, sizeof(double), ascending);
        return printf("%g 0\n", pauses[2]) < 0;
    }
    long steps = 1;
    double each;
    while ((each = run(steps, work)) * steps < 0.5) steps *= 2;
    steps = 1 + atof(argv[5]) / each;
    double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    each = run(steps, work);
    return printf("%g %g\n", each, (seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / (each * steps)) < 0;
}
