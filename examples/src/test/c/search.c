// The usual C host for a search, as a peer for Search.java: it reads the counter after each launch, and any hits with it.
// It prints the seeds a second, its share of a core and the number of hits.
//
// Usage: search SOURCE SEEDS SLICE ZEROS
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROOM 65536

static void check(cl_int code) {
    if (code != CL_SUCCESS) fprintf(stderr, "OpenCL error %d\n", code), exit(1);
}

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    static char text[4096];
    static cl_ulong hits[ROOM];
    FILE *file = argc == 5 ? fopen(argv[1], "r") : NULL;
    if (!file || !fread(text, 1, sizeof text - 1, file)) return 2;
    cl_ulong seeds = atol(argv[2]), found = 0;
    size_t slice = atol(argv[3]);
    cl_int zeros = atoi(argv[4]), code;
    cl_uint room = ROOM, count = 0, none = 0;

    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){text}, NULL, &code);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "search", &code);
    cl_mem values = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof hits, NULL, &code);
    cl_mem counter = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof count, &count, &code);
    check(clSetKernelArg(kernel, 1, sizeof zeros, &zeros));
    check(clSetKernelArg(kernel, 2, sizeof values, &values));
    check(clSetKernelArg(kernel, 3, sizeof counter, &counter));
    check(clSetKernelArg(kernel, 4, sizeof room, &room));

    double began = 0, cpu = 0;
    // The first pass is one slice, in which the driver makes its code.
    for (int timed = 0; timed < 2; timed++) {
        began = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_PROCESS_CPUTIME_ID), found = 0;
        for (cl_ulong from = 0; from < (timed ? seeds : slice); from += slice) {
            check(clSetKernelArg(kernel, 0, sizeof from, &from));
            check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &slice, NULL, 0, NULL, NULL));
            check(clEnqueueReadBuffer(queue, counter, CL_TRUE, 0, sizeof count, &count, 0, NULL, NULL));
            if (count) {
                check(clEnqueueReadBuffer(queue, values, CL_TRUE, 0, count * sizeof *hits, hits, 0, NULL, NULL));
                check(clEnqueueWriteBuffer(queue, counter, CL_TRUE, 0, sizeof none, &none, 0, NULL, NULL));
                found += count;
            }
        }
    }
    double taken = seconds(CLOCK_MONOTONIC) - began;
    return printf("%g %g %lu\n", seeds / taken, (seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / taken, found) < 0;
}
