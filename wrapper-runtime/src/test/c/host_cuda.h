// Just enough of CUDA C for a host compiler to run a translated kernel: a block's threads are real ones.
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <thread>
#include <type_traits>
#include <vector>

#define __device__
#define __global__
#define __forceinline__ inline
#define __shared__ static
#define __constant__
#define __align__(n) __attribute__((aligned(n)))
#define __sinf sinf
#define __cosf cosf
#define __expf expf
#define __logf logf
#define __powf powf
#define __fdividef(a, b) ((a) / (b))
#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
#define __clz(x) ((x) ? __builtin_clz(x) : 32)
#define __clzll(x) ((x) ? __builtin_clzll(x) : 64)
#define __mulhi(a, b) ((long) (a) * (b) >> 32)
#define __umulhi(a, b) ((unsigned long) (a) * (b) >> 32)
#define __mul64hi(a, b) ((__int128) (a) * (b) >> 64)
#define __umul64hi(a, b) ((unsigned __int128) (a) * (b) >> 64)
#define __threadfence __sync_synchronize
#define __syncthreads() pthread_barrier_wait(&block_barrier)

static struct { unsigned x, y, z; } blockDim = {8, 1, 1}, gridDim = {2, 1, 1}, blockIdx;
static thread_local decltype(blockIdx) threadIdx;
static pthread_barrier_t block_barrier;

static float __int_as_float(int bits) { float value; memcpy(&value, &bits, 4); return value; }
static float rsqrtf(float x) { return 1 / sqrtf(x); }
#define rsqrt rsqrtf
template <class A, class B, class = std::enable_if_t<std::is_arithmetic_v<A>>> auto min(A a, B b) { return a < b ? a : b; }
template <class A, class B, class = std::enable_if_t<std::is_arithmetic_v<A>>> auto max(A a, B b) { return a > b ? a : b; }

template <class T, class W, class V> T atomicCAS(T *p, W was, V v) { return __sync_val_compare_and_swap(p, was, v); }
#define ATOMIC(name, result) \
    template <class T, class V> T name(T *p, V v) { T old; do old = *p; while (atomicCAS(p, old, result) != old); return old; }
ATOMIC(atomicAdd, old + v) ATOMIC(atomicExch, v) ATOMIC(atomicAnd, old & v) ATOMIC(atomicOr, old | v)
ATOMIC(atomicXor, old ^ v) ATOMIC(atomicMin, min(old, v)) ATOMIC(atomicMax, max(old, v))

// Runs a kernel over two blocks of 8, and writes its results to standard output.
template <class Kernel, class... Rest> void run(Kernel kernel, Rest... rest) {
    std::vector<double> out(16 * 64);
    pthread_barrier_init(&block_barrier, nullptr, blockDim.x);
    for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++) {
        std::vector<std::thread> threads;
        for (unsigned x = 0; x < blockDim.x; x++) threads.emplace_back([&, x] { threadIdx.x = x, kernel(out.data(), rest...); });
        for (auto &thread : threads) thread.join();
    }
    fwrite(out.data(), sizeof(double), out.size(), stdout);
}
