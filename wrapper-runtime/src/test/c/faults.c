// An OpenCL layer for tests. It passes PoCL's devices off as NVIDIA GPUs that spin in blocking calls and have the
// faults of card.h. Kernels really run. Load it with OPENCL_LAYERS. With $CARD_PLATFORMS at 2, PoCL's first two
// devices are each on a platform of its own.
#define CL_TARGET_OPENCL_VERSION 300
#include "card.h"
#include <CL/cl_layer.h>

#define PCI_BUS_INFO 0x410F
#define MARKERS 64
#define SUB_BUFFER_ALIGNMENT 512
#define FAIL(error) return code ? *code = (error) : 0, NULL

static struct _cl_icd_dispatch layer;
static const struct _cl_icd_dispatch *below;
static struct { cl_event event; long time; } markers[MARKERS];
static unsigned marked;
static int buffers, kernels, queues;
// The queue that kernels go into. No other has anything to wait for.
static cl_command_queue busy_queue;

static cl_int answer(const void *data, size_t length, size_t size, void *value, size_t *size_out) {
    if (value && size < length) return CL_INVALID_VALUE;
    if (value) memcpy(value, data, length);
    if (size_out) *size_out = length;
    return CL_SUCCESS;
}

static cl_int platform_ids(cl_uint room, cl_platform_id *ids, cl_uint *count) {
    cl_int code = below->clGetPlatformIDs(room, ids, count);
    if (setting("CARD_PLATFORMS", 1) == 2 && count) *count = 2;
    if (setting("CARD_PLATFORMS", 1) == 2 && room > 1) ids[1] = ids[0];
    return code;
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *count) {
    static int listed;
    cl_device_id both[2];
    if (fault("down")) return CL_OUT_OF_HOST_MEMORY;
    if (lost() || !(type & CL_DEVICE_TYPE_GPU)) return CL_DEVICE_NOT_FOUND;
    if (setting("CARD_PLATFORMS", 1) == 1) return below->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, room, ids, count);
    // The two platforms have one handle, so they are told apart by the order in which they are asked.
    below->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 2, both, NULL);
    if (ids) *ids = both[listed++ % 2];
    if (count) *count = 1;
    return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *size_out) {
    if (name == CL_DEVICE_VERSION && fault("old")) return answer("OpenCL 1.1 Mesa", 16, size, value, size_out);
    switch (name) {
    case CL_DEVICE_TYPE: return answer(&(cl_device_type){CL_DEVICE_TYPE_GPU}, 8, size, value, size_out);
    case CL_DEVICE_VENDOR: return answer("NVIDIA Corporation", 19, size, value, size_out);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return answer(&(cl_ulong){CARD_MEMORY}, 8, size, value, size_out);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return answer(&(cl_ulong){CARD_MEMORY / 4}, 8, size, value, size_out);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return answer(&(cl_uint){8 * SUB_BUFFER_ALIGNMENT}, 4, size, value, size_out);
    case PCI_BUS_INFO: return answer((cl_uint[]){0, 1, 0, 0}, 16, size, value, size_out);
    default: return below->clGetDeviceInfo(device, name, size, value, size_out);
    }
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *code) {
    if (lost() || fault("busy")) FAIL(CL_INVALID_VALUE);
    return below->clCreateContext(properties, count, devices, notify, data, code);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int *code) {
    cl_command_queue made = below->clCreateCommandQueue(context, device, flags, code);
    if (queues++ == 0) busy_queue = made;
    return made;
}

static cl_mem create_sub_buffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type, const void *region, cl_int *code) {
    if (((const cl_buffer_region *) region)->origin % SUB_BUFFER_ALIGNMENT) FAIL(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    buffers++;
    return below->clCreateSubBuffer(whole, flags, type, region, code);
}

static cl_int release_queue(cl_command_queue queue) {
    if (--queues == 0 && buffers == 0) report_release(), fprintf(stderr, "card: %d kernels were made\n", kernels);
    return below->clReleaseCommandQueue(queue);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *code) {
    kernels++;
    return below->clCreateKernel(program, name, code);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code) {
    if (size > CARD_MEMORY / 4) FAIL(CL_INVALID_BUFFER_SIZE);
    if (fault("full")) FAIL(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    buffers++;
    return below->clCreateBuffer(context, flags, size, host, code);
}

static cl_int release_buffer(cl_mem buffer) {
    buffers--;
    return below->clReleaseMemObject(buffer);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    void (*notify)(cl_program, void *), void *data) {
    fprintf(stderr, "card: building with %s\n", options);
    cl_int code = below->clBuildProgram(program, count, devices, options, notify, data);
    return lost() || fault("no-compiler") ? CL_BUILD_PROGRAM_FAILURE : code;
}

// One code stands for a lost card, a kernel's fault and the watchdog, as in NVIDIA's driver.
static cl_int trouble(void) {
    if (lost() || crashed() || fault("full-vague") || timed_out()) return CL_OUT_OF_RESOURCES;
    return fault("reset") ? CL_INVALID_COMMAND_QUEUE : fault("full-late") ? CL_MEM_OBJECT_ALLOCATION_FAILURE : 0;
}

static cl_int block(void) {
    spin_until(busy_until);
    return trouble();
}

static cl_int finish(cl_command_queue queue) { return block() ?: below->clFinish(queue); }

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                          void *into, cl_uint waits, const cl_event *list, cl_event *event) {
    cl_int code = queue == busy_queue ? block() : trouble();
    return code ?: below->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, into, waits, list, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           const void *from, cl_uint waits, const cl_event *list, cl_event *event) {
    // From pageable memory, only up to 64 KB are taken without waiting for the queue.
    cl_int code = blocking || size > 64 << 10 ? block() : trouble();
    return code ?: below->clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, from, waits, list, event);
}

static cl_int wait_for_events(cl_uint count, const cl_event *list) {
    return block() ?: below->clWaitForEvents(count, list);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset, const size_t *global,
                     const size_t *local, cl_uint waits, const cl_event *list, cl_event *event) {
    queue_kernel();
    return trouble() ?: below->clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, waits, list, event);
}

static cl_int mark(cl_command_queue queue, cl_uint waits, const cl_event *list, cl_event *event) {
    cl_int code = below->clEnqueueMarkerWithWaitList(queue, waits, list, event);
    if (code != CL_SUCCESS) return code;
    markers[marked % MARKERS].event = *event;
    markers[marked++ % MARKERS].time = busy_until;
    return code;
}

static cl_int event_info(cl_event event, cl_event_info name, size_t size, void *value, size_t *size_out) {
    for (unsigned age = 1; name == CL_EVENT_COMMAND_EXECUTION_STATUS && age <= MARKERS; age++) {
        if (markers[(marked - age) % MARKERS].event == event) {
            cl_int status = reached(markers[(marked - age) % MARKERS].time) ? trouble() : CL_RUNNING;
            if (status != CL_COMPLETE) return answer(&status, sizeof status, size, value, size_out);
            break;
        }
    }
    return below->clGetEventInfo(event, name, size, value, size_out);
}

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_out) {
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return name == CL_LAYER_API_VERSION ? answer(&version, sizeof version, size, value, size_out) : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint count, const struct _cl_icd_dispatch *target, cl_uint *count_out,
                   const struct _cl_icd_dispatch **dispatch) {
    (void) count;
    below = target;
    layer.clGetPlatformIDs = platform_ids;
    layer.clBuildProgram = build;
    layer.clGetDeviceIDs = device_ids;
    layer.clGetDeviceInfo = device_info;
    layer.clCreateContext = create_context;
    layer.clCreateCommandQueue = create_queue;
    layer.clCreateSubBuffer = create_sub_buffer;
    layer.clReleaseCommandQueue = release_queue;
    layer.clCreateKernel = create_kernel;
    layer.clCreateBuffer = create_buffer;
    layer.clReleaseMemObject = release_buffer;
    layer.clFinish = finish;
    layer.clEnqueueReadBuffer = read_buffer;
    layer.clEnqueueWriteBuffer = write_buffer;
    layer.clWaitForEvents = wait_for_events;
    layer.clEnqueueNDRangeKernel = launch;
    layer.clEnqueueMarkerWithWaitList = mark;
    layer.clGetEventInfo = event_info;
    *count_out = sizeof layer / sizeof(void *);
    *dispatch = &layer;
    return CL_SUCCESS;
}
