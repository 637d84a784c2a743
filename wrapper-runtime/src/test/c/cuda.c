// A stand-in libcuda.so.1 for tests, with two cards and the faults of card.h. It ends the process at any call that
// breaks the driver API's rules. $CARD_SM, $CARD_DRIVER and $CARD_PTX_VERSION say what it pretends to be. Built with
// ptx.cpp and CARD_RUNS_PTX, it runs PTX. Otherwise it has host versions of two kernels, by name, and any other kernel
// does nothing.
#define _GNU_SOURCE
#include "card.h"
#include <elf.h>
#include <stdint.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NO_DEVICE = 100, INVALID_PTX = 218, UNSUPPORTED_PTX_VERSION = 222,
       OPERATING_SYSTEM = 304, NOT_FOUND = 500, NOT_READY = 600, ILLEGAL_ADDRESS = 700, LAUNCH_TIMEOUT = 702,
       LAUNCH_FAILED = 719, DRIVER_MISMATCH = 803, UNKNOWN = 999 };
enum { BLOCKING_SYNC = 4, JIT_INPUT_PTX = 1, JIT_ERROR_LOG = 5, JIT_ERROR_LOG_SIZE = 6, BLOCKS = 256 };

#define REQUIRE(rule) require(!!(rule), __func__, #rule)
#define IN_CONTEXT REQUIRE(context && current == context); if (trouble()) return trouble()
#define LINKED "stand-in cubin\n"

static int started, events, stream, side_stream, *context;
static __thread int *current;
// A block is in use until the card has finished the last work that touched it.
static struct { char *start; size_t size; long used_until; } blocks[BLOCKS];
struct module { char *image; size_t size; };
struct function { const char *image, *name; };

static int require(long kept, const char *call, const char *rule) {
    if (!kept) fprintf(stderr, "card: %s breaks the rule %s\n", call, rule), _exit(99);
    return 0;
}

static int trouble(void) {
    return lost() ? UNKNOWN : crashed() ? ILLEGAL_ADDRESS : fault("reset") ? LAUNCH_FAILED : timed_out() ? LAUNCH_TIMEOUT : 0;
}

// Device addresses are no host addresses, so that mixing them up shows.
static uint64_t on_device(void *host) { return (uint64_t) host | 1UL << 60; }

static int block_of(uint64_t address, size_t size) {
    for (int i = 0; i < BLOCKS; i++) {
        uint64_t start = on_device(blocks[i].start);
        if (address >= start && address + size <= start + blocks[i].size) return i;
    }
    return REQUIRE(!"the range is inside an allocation");
}

static void *on_host(uint64_t address, size_t size) {
    int at = block_of(address, size);
    return blocks[at].used_until = busy_until, blocks[at].start + (address - on_device(blocks[at].start));
}

int cuInit(unsigned flags) { return REQUIRE(flags == 0), lost() ? NO_DEVICE : fault("down") ? DRIVER_MISMATCH : !(started = 1); }
int cuDriverGetVersion(int *version) { return *version = setting("CARD_DRIVER", 12040), 0; }
// NVRTC asks for the driver's private cache, and does without.
int cuGetExportTable(void **table) { return *table = NULL, INVALID_VALUE; }
int cuDeviceGetCount(int *count) { return REQUIRE(started), *count = 2, 0; }
int cuDeviceGet(int *device, int ordinal) { return REQUIRE(started && ordinal / 2 == 0), *device = ordinal, 0; }
int cuDeviceGetName(char *name, int size, int device) { return snprintf(name, size, "Stand-in %d", device), 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { return REQUIRE(device / 2 == 0), *bytes = CARD_MEMORY, 0; }
int cuDeviceGetUuid(char *uuid, int device) { return memset(uuid, 0xA0 + device, 16), 0; }

int cuDeviceGetAttribute(int *value, int name, int device) {
    switch (name) {
    case 1: return *value = 1024, 0;                         // threads in a block
    case 8: return *value = 48 << 10, 0;                     // shared memory of a block
    case 13: return *value = 1500000, 0;                     // clock rate
    case 16: return *value = 40 - device, 0;                 // multiprocessors
    case 33: return *value = 1 + device, 0;                  // PCI bus
    case 34: case 50: return *value = 0, 0;                  // PCI device and domain
    case 75: return *value = setting("CARD_SM", 86) / 10, 0; // compute capability
    case 76: return *value = setting("CARD_SM", 86) % 10, 0;
    default: return REQUIRE(!"the attribute is known");
    }
}

int cuCtxCreate_v2(int **made, unsigned flags, int device) {
    REQUIRE(started && !context && flags == BLOCKING_SYNC);
    if (lost() || fault("busy")) return OPERATING_SYSTEM;
    fprintf(stderr, "card: context on device %d\n", device);
    return *made = current = context = malloc(1), 0;
}

int cuCtxSetCurrent(int *wanted) { return REQUIRE(wanted == context), current = wanted, 0; }

int cuCtxDestroy_v2(int *old) {
    REQUIRE(old == context && (events == 0 || trouble() || fault("full-late")));
    report_release();
    return current = context = NULL, 0;
}

// A non-blocking stream does not keep its order with the plain copies, so it may only read what no queued work uses.
int cuStreamCreate(int **made, unsigned flags) { IN_CONTEXT; return REQUIRE(flags <= 1), *made = flags ? &side_stream : &stream, 0; }

int cuStreamSynchronize(int *on) {
    IN_CONTEXT;
    return on == &side_stream ? 0 : (REQUIRE(on == &stream), spin_until(busy_until), trouble());
}

int cuMemAlloc_v2(uint64_t *address, size_t size) {
    IN_CONTEXT;
    int free_place = 0;
    while (blocks[free_place].size) REQUIRE(++free_place < BLOCKS);
    REQUIRE(size > 0);
    if (fault("full")) return OUT_OF_MEMORY;
    blocks[free_place].size = size;
    return *address = on_device(blocks[free_place].start = memset(malloc(size), 0xCD, size)), 0;
}

int cuMemFree_v2(uint64_t address) {
    IN_CONTEXT;
    int at = 0;
    while (!blocks[at].size || on_device(blocks[at].start) != address) REQUIRE(++at < BLOCKS);
    return REQUIRE(reached(blocks[at].used_until)), free(blocks[at].start), blocks[at].size = 0;
}

int cuMemcpyDtoH_v2(void *into, uint64_t from, size_t size) {
    IN_CONTEXT;
    return spin_until(busy_until), memcpy(into, on_host(from, size), size), trouble();
}

int cuMemcpyHtoD_v2(uint64_t into, const void *from, size_t size) {
    IN_CONTEXT;
    return spin_until(busy_until), memcpy(on_host(into, size), from, size), 0;
}

int cuMemsetD8Async(uint64_t into, unsigned char value, size_t size, int *on) {
    IN_CONTEXT;
    return REQUIRE(on == &stream), memset(on_host(into, size), value, size), 0;
}

int cuMemsetD16Async(uint64_t into, uint16_t value, size_t count, int *on) {
    IN_CONTEXT;
    REQUIRE(on == &stream && into % sizeof value == 0);
    for (uint16_t *to = on_host(into, count * sizeof value); count--;) *to++ = value;
    return 0;
}

int cuMemsetD32Async(uint64_t into, uint32_t value, size_t count, int *on) {
    IN_CONTEXT;
    REQUIRE(on == &stream && into % sizeof value == 0);
    for (uint32_t *to = on_host(into, count * sizeof value); count--;) *to++ = value;
    return 0;
}

int cuMemcpyDtoDAsync_v2(uint64_t into, uint64_t from, size_t size, int *on) {
    IN_CONTEXT;
    REQUIRE(on == &stream && (into + size <= from || from + size <= into));
    return memcpy(on_host(into, size), on_host(from, size), size), 0;
}

// From pageable memory, only up to 64 KB are taken without waiting for the stream.
int cuMemcpyHtoDAsync_v2(uint64_t into, const void *from, size_t size, int *on) {
    IN_CONTEXT;
    if (size > 64 << 10) spin_until(busy_until);
    return REQUIRE(on == &stream), memcpy(on_host(into, size), from, size), 0;
}

int cuMemcpyDtoHAsync_v2(void *into, uint64_t from, size_t size, int *on) {
    IN_CONTEXT;
    int at = block_of(from, size);
    REQUIRE(on == &side_stream && micros() >= blocks[at].used_until);
    return memcpy(into, blocks[at].start + (from - on_device(blocks[at].start)), size), 0;
}

int cuEventCreate(long **event, unsigned flags) {
    IN_CONTEXT;
    return REQUIRE(flags & 1), events++, *event = calloc(1, sizeof(long)), 0;
}

int cuEventRecord(long *event, int *on) { IN_CONTEXT; return REQUIRE(on == &stream), *event = busy_until + 1, 0; }
int cuEventQuery(long *event) { IN_CONTEXT; return REQUIRE(*event), reached(*event - 1) ? 0 : NOT_READY; }
int cuEventDestroy_v2(long *event) { return REQUIRE(context), events--, free(event), 0; }

static int check_ptx(const char *ptx) {
    const char *version = strstr(ptx, ".version "), *target = strstr(ptx, ".target sm_");
    if (!version || !target || strstr(ptx, "nonsense")) return INVALID_PTX;
    REQUIRE(atoi(target + 11) <= setting("CARD_SM", 86));
    return atoi(version + 9) > setting("CARD_PTX_VERSION", 99) ? UNSUPPORTED_PTX_VERSION : 0;
}

int cuLinkCreate_v2(unsigned count, int *options, void **values, char ***link) {
    IN_CONTEXT;
    return REQUIRE(count == 0 || (options && values)), *link = calloc(1, sizeof(char *)), 0;
}

int cuLinkAddData_v2(char **link, int type, const char *data, size_t size) {
    REQUIRE(type == JIT_INPUT_PTX && strnlen(data, size) == size - 1);
    if (check_ptx(data)) return check_ptx(data);
    fprintf(stderr, "card: assembling PTX for sm_%d\n", atoi(strstr(data, ".target sm_") + 11));
    return asprintf(link, LINKED "%s", data) < 0;
}

int cuLinkComplete(char **link, void **cubin, size_t *size) { return *cubin = *link, *size = strlen(*link) + 1, 0; }

// The linked image dies with its link.
int cuLinkDestroy(char **link) {
    if (*link) memset(*link, '?', strlen(*link));
    return free(link), 0;
}

int cuModuleLoadData(struct module **made, const char *image) {
    IN_CONTEXT;
    const Elf64_Ehdr *elf = (const Elf64_Ehdr *) image;
    int is_elf = memcmp(image, ELFMAG, SELFMAG) == 0;
    REQUIRE(is_elf ? elf->e_machine == EM_CUDA : strstr(image, LINKED) == image || !check_ptx(image));
    *made = malloc(sizeof **made);
    (*made)->size = is_elf ? elf->e_shoff + elf->e_shnum * elf->e_shentsize : strlen(image);
    (*made)->image = memcpy(calloc(1, (*made)->size + 1), image, (*made)->size);
    return 0;
}

int cuModuleLoadDataEx(struct module **made, const char *ptx, unsigned count, int *options, void **values) {
    char *log = NULL;
    size_t size = 0;
    for (unsigned i = 0; i < count; i++) {
        log = options[i] == JIT_ERROR_LOG ? values[i] : log;
        size = options[i] == JIT_ERROR_LOG_SIZE ? (unsigned) (size_t) values[i] : size;
    }
    REQUIRE(log && size);
    snprintf(log, size, "ptxas says no");
    return check_ptx(ptx) ?: cuModuleLoadData(made, ptx);
}

int cuModuleGetFunction(struct function **made, struct module *module, const char *name) {
    IN_CONTEXT;
    if (!memmem(module->image, module->size, name, strlen(name))) return NOT_FOUND;
    *made = malloc(sizeof **made);
    return **made = (struct function){module->image, strdup(name)}, 0;
}

// The most threads in a block, or the static shared memory.
int cuFuncGetAttribute(int *value, int name, void *function) { return REQUIRE(name <= 1 && function), *value = name ? 0 : 1024, 0; }

int ptx_run(const char *text, const char *name, const unsigned sizes[6], unsigned dynamic_bytes, void **arguments,
            void *(*global_memory)(uint64_t, size_t));

#define ARGUMENT(type, index) (*(type *) arguments[index])

int cuLaunchKernel(const struct function *function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                   unsigned bz, unsigned shared, int *on, void **arguments, void **extra) {
    IN_CONTEXT;
    REQUIRE(on == &stream && !extra && gx && gy && gz && bx && by && bz);
    if (gy > 65535 || gz > 65535 || bz > 64 || (long) bx * by * bz > 1024 || shared > 48 << 10) return INVALID_VALUE;
    if (fault("full-late")) return OUT_OF_MEMORY;
    queue_kernel();
    const char *name = function->name;
#ifdef CARD_RUNS_PTX
    unsigned sizes[] = {bx, by, bz, gx, gy, gz};
    return ptx_run(function->image + strlen(LINKED), name, sizes, shared, arguments, on_host) ? 0 : INVALID_VALUE;
#endif
    if (strcmp(name, "add") == 0 || strstr(name, "_Z3add") == name) {
        long items = (long) gx * bx, *sums = on_host(ARGUMENT(uint64_t, 0), 8 * items);
        for (long i = 0; i < items; i++) sums[i] += ARGUMENT(long, 1) * (i + 1);
    } else if (strcmp(name, "echo") == 0) {
        sprintf(on_host(ARGUMENT(uint64_t, 0), 200), "%d %d %d %ld %g %g; local at %d and %d of %u; %ux%ux%u of %ux%ux%u",
                ARGUMENT(signed char, 1), ARGUMENT(short, 2), ARGUMENT(int, 3), ARGUMENT(long, 4), ARGUMENT(float, 5),
                ARGUMENT(double, 6), ARGUMENT(int, 7), ARGUMENT(int, 8), shared, gx, gy, gz, bx, by, bz);
    }
    return 0;
}
