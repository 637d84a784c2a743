// CUDA C as people write it. Each kernel has a twin in families.cl, and writes its results in the same way.
#include <cstdint>
#include <cuda_runtime.h>
#include <limits.h>
#include <math.h>
#define START int id = blockIdx.x * blockDim.x + threadIdx.x; int64_t *next = out + 2 * 96 * id
#define PUT(value) (*next++ = 1, *next++ = (int64_t) (value))
#define NEAR(value) (*next++ = 2, *next++ = __double_as_longlong(value))

__global__ void cuda_types(int64_t *out, std::uint8_t a, uint64_t b, float c) {
    START;
    PUT(a + id); PUT(__umul64hi(b, b + id)); PUT(UINT_MAX); NEAR(sinf(c * id) * (float) M_PI); NEAR(exp((double) c));
}

__global__ void cuda_shared(int64_t *__restrict__ out) {
    START;
    extern __shared__ int dynamic[];
    dynamic[threadIdx.x] = id * id;
    __syncthreads();
    PUT(dynamic[7 - threadIdx.x]);
}

extern "C" __global__ void cuda_unfused(int64_t *out, float near_one) {
    START;
    PUT(__float_as_int(near_one * near_one - (2 * near_one - 1)));
}
