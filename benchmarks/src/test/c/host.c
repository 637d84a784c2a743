/* The hand-written peer: host STEPS ROUNDS ITEMS, in a directory with advance.cl. It writes "cells". */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static volatile sig_atomic_t quit;

static void on_term(int number) { quit = number; }

static void check(cl_int code) {
    if (code != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", code);
        exit(1);
    }
}

int main(int argc, char **argv) {
    static char text[4096];
    FILE *file = fopen("advance.cl", "r");
    if (argc != 4 || !file || !fread(text, 1, sizeof text - 1, file)) return 2;
    cl_long steps = atol(argv[1]);
    cl_int rounds = atoi(argv[2]), code;
    size_t items = atol(argv[3]);
    signal(SIGTERM, on_term);

    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){text}, NULL, &code);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "advance", &code);
    cl_uint *values = calloc(items, sizeof *values);
    cl_mem cells = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, items * sizeof *values, values, &code);
    check(clSetKernelArg(kernel, 0, sizeof cells, &cells));
    check(clSetKernelArg(kernel, 1, sizeof rounds, &rounds));

    for (cl_long step = 0; step < steps && !quit; step++) {
        check(clSetKernelArg(kernel, 2, sizeof step, &step));
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
        if (step % 256 == 255) check(clFinish(queue));
    }
    check(clEnqueueReadBuffer(queue, cells, CL_TRUE, 0, items * sizeof *values, values, 0, NULL, NULL));
    file = fopen("cells", "wb");
    return !file || fwrite(values, sizeof *values, items, file) != items || fclose(file);
}
