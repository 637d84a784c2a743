/* Finds the longest Collatz sequence that starts at or below 40,960. Arguments: OpenCL platform and device indexes. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCKS = 40, BLOCK = 1024, MOST = 16 };

static const char *source =
    "kernel void longest(global int *best, int block) {"
    "    int length = 0;"
    "    for (ulong n = block * get_global_size(0) + get_global_id(0) + 1; n > 1; length++) n = n % 2 ? 3 * n + 1 : n / 2;"
    "    atomic_max(best, length);"
    "}";

static void check(int failed, const char *what) {
    if (!failed) return;
    fprintf(stderr, "%s\n", what);
    exit(1);
}

int main(int argc, char **argv) {
    cl_platform_id platforms[MOST];
    cl_device_id devices[MOST];
    cl_uint count = 0;
    check(argc != 3 || argv[1][0] == '$', "no device was given");
    unsigned platform = atoi(argv[1]), index = atoi(argv[2]);
    check(clGetPlatformIDs(MOST, platforms, &count) || platform >= count, "no such platform");
    check((clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_GPU, MOST, devices, &count) &&
           clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_CPU, MOST, devices, &count)) || index >= count, "no such device");
    char model[256] = "", savedOn[256];
    clGetDeviceInfo(devices[index], CL_DEVICE_NAME, sizeof model, model, NULL);

    int block = 0, best = 0;
    FILE *file = fopen("restart", "r");
    if (file) {
        check(fscanf(file, "%d %d %255[^\n]", &block, &best, savedOn) != 3, "the restart file is damaged");
        check(strcmp(model, savedOn), "cannot use a restart file on a different device");
        fclose(file);
    }

    cl_context context = clCreateContext(NULL, 1, devices + index, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, devices[index], 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "the kernel does not compile");
    cl_kernel kernel = clCreateKernel(program, "longest", NULL);
    cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof best, &best, NULL);
    for (size_t items = BLOCK; block < BLOCKS; usleep(50000)) {
        check(clSetKernelArg(kernel, 0, sizeof memory, &memory) || clSetKernelArg(kernel, 1, sizeof block, &block) ||
              clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL) ||
              clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof best, &best, 0, NULL, NULL), "the kernel failed");
        check(!(file = fopen("restart.new", "w")) || fprintf(file, "%d %d %s\n", ++block, best, model) < 0 || fclose(file) ||
              rename("restart.new", "restart"), "cannot save");
        check(!(file = fopen("progress", "w")) || fprintf(file, "%g\n", (double) block / BLOCKS) < 0 || fclose(file), "cannot report");
    }
    printf("%d steps\n", best);
    return 0;
}
