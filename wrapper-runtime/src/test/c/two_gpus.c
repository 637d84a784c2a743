/*
 * An OpenCL layer, for tests only, that shows PoCL's two CPU devices as AMD GPUs. Kernels really run.
 *
 * TEST_GPU_0, TEST_GPU_1  the models
 * TEST_GPU_DRIVER         the driver's version
 * TEST_GPU_HANG           while the file of this name exists, listing the devices does not return
 * TEST_GPU_GONE           while the file of this name exists, there are no devices
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct _cl_icd_dispatch *below;
static struct _cl_icd_dispatch ours;

static int switched_on(const char *variable) {
    const char *file = getenv(variable);
    return file && access(file, F_OK) == 0;
}

static cl_int reply(const void *bytes, size_t length, size_t room, void *out, size_t *length_out) {
    if (out && room < length) return CL_INVALID_VALUE;
    if (out) memcpy(out, bytes, length);
    if (length_out) *length_out = length;
    return CL_SUCCESS;
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *out, cl_uint *count) {
    while (switched_on("TEST_GPU_HANG")) usleep(10000);
    if (switched_on("TEST_GPU_GONE") || !(type & CL_DEVICE_TYPE_GPU)) return CL_DEVICE_NOT_FOUND;
    return below->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, room, out, count);
}

static int is_first(cl_device_id device) {
    cl_platform_id platform;
    cl_device_id first;
    below->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    below->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &first, NULL);
    return device == first;
}

static cl_int describe(cl_device_id device, cl_device_info what, size_t room, void *out, size_t *length) {
    static const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
    if (what == CL_DEVICE_TYPE) return reply(&gpu, sizeof gpu, room, out, length);
    const char *text = what == CL_DEVICE_VENDOR    ? "Advanced Micro Devices, Inc."
                       : what == CL_DRIVER_VERSION ? getenv("TEST_GPU_DRIVER")
                       : what == CL_DEVICE_NAME    ? getenv(is_first(device) ? "TEST_GPU_0" : "TEST_GPU_1")
                                                   : NULL;
    return text ? reply(text, strlen(text) + 1, room, out, length) : below->clGetDeviceInfo(device, what, room, out, length);
}

cl_int clGetLayerInfo(cl_layer_info what, size_t room, void *out, size_t *length) {
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return what == CL_LAYER_API_VERSION ? reply(&version, sizeof version, room, out, length) : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint entries, const struct _cl_icd_dispatch *next, cl_uint *entries_out, const struct _cl_icd_dispatch **out) {
    size_t known = sizeof ours / sizeof(void *);
    *entries_out = entries < known ? entries : known;
    below = next;
    memcpy(&ours, next, *entries_out * sizeof(void *));
    ours.clGetDeviceIDs = list_devices;
    ours.clGetDeviceInfo = describe;
    *out = &ours;
    return CL_SUCCESS;
}
