// All of the OpenCL C that docs/cuda.md promises on CUDA. Each work item writes 64 results; groups have 8 items.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define PUT(value) *next++ = (double) (value)

typedef struct { int class; unsigned long new; } pair;
__constant int table[4] = {3, 1, 4, 1};
constant float half_turn = M_PI_F;

inline float twice(float this) { return 2 * this; }
static int first(local const int *from, constant int *more, private int *own) { return from[0] + more[2] + *own; }

kernel void spaces(__global double *restrict out, volatile local int *shared, local long more[]) {
    global double *next = out + 64 * get_global_id(0);
    local int tile[8];
    local float4 wide[8];
    int id = get_local_id(0), own = SEVEN;
    local int *mine = tile + id;
    *mine = id * id;
    shared[id] = get_global_id(0);
    more[id] = 1L << (32 + id);
    wide[id] = (float4)(id);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    pair both = {id, 0xffffffffffUL};
    PUT(tile[7 - id]); PUT(shared[7 - id]); PUT(more[7 - id]); PUT(wide[7 - id].w); PUT(first(tile, table, &own));
    PUT(both.class + both.new); PUT(twice(half_turn)); PUT(sizeof(long) + sizeof(float3) + sizeof(ulong2));
    PUT(get_group_id(0)); PUT(get_local_size(0)); PUT(get_num_groups(0)); PUT(get_global_size(0));
    PUT(get_global_id(1)); PUT(get_global_size(2)); PUT(get_global_offset(0));
}

__kernel __attribute__((reqd_work_group_size(8, 1, 1))) void atomics(global double *out) {
    global double *next = out + 64 * get_global_id(0);
    local int n[12];
    local long wide[3];
    local uint bits;
    int id = get_local_id(0);
    if (id == 0) {
        for (int i = 0; i < 12; i++) n[i] = 5;
        wide[0] = wide[1] = wide[2] = bits = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(n, id); atomic_sub(n + 1, id); atomic_inc(n + 2); atomic_dec(n + 3); atomic_min(n + 4, -id);
    atomic_max(n + 5, id); atomic_and(n + 6, 6); atomic_or(n + 7, id); atomic_xor(n + 8, id * id);
    atomic_xchg(n + 9, 9); atomic_cmpxchg(n + 10, 5, 6); atomic_cmpxchg(n + 11, 4, 6); atomic_max(&bits, ~(uint) id);
    atom_add(wide, -(1L << 40)); atom_min(wide + 1, -(long) id); atom_inc(wide + 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 12; i++) PUT(n[i]);
    PUT(wide[0]); PUT(wide[1]); PUT(wide[2]); PUT(bits);
}

kernel void integers(global double *out) {
    global double *next = out + 64 * get_global_id(0);
    int i = (int) get_global_id(0) * 5 - 17;
    uint u = 0x9e3779b9u * (uint) get_global_id(0);
    long l = i * 0x123456789L;
    ulong w = u * 0x9e3779b97f4a7c15ul;
    PUT(popcount(u)); PUT(popcount(l)); PUT(clz(u)); PUT(clz(i)); PUT(clz(w)); PUT(abs(i)); PUT(abs(l));
    PUT(mul_hi(u, u)); PUT(mul_hi(i, INT_MAX)); PUT(mul_hi(w, w) % 1000003); PUT(mul_hi(l, LONG_MIN));
    PUT(rotate(u, 7u)); PUT(rotate(u, 32u)); PUT(rotate(i, i)); PUT(rotate(w, 45ul) % 1000003);
    PUT(mul24(i, 9)); PUT(mad24(i, i, 3)); PUT(min(i, 3)); PUT(max(l, 3L)); PUT(min(w, ULONG_MAX) % 7);
    PUT(clamp(i, -4, 9)); PUT(select(1, 2, i > 0)); PUT(convert_uchar(i)); PUT(convert_int(i * 0.3f));
    PUT(as_uint(i)); PUT(as_int(1.5f)); PUT(as_long(1.5) >> 40); PUT((ushort) u); PUT(UINT_MAX);
    PUT(min(get_global_id(0), (size_t) 3)); PUT(min((ulong) get_global_id(0), w));
}

kernel void maths(global double *out) {
    global double *next = out + 64 * get_global_id(0);
    float x = 0.1f + get_global_id(0) / 8.0f;
    double y = x;
    PUT(sqrt(x)); PUT(rsqrt(x)); PUT(sin(x)); PUT(cos(y)); PUT(tan(x)); PUT(atan2(x, 2.0f)); PUT(exp(x)); PUT(log(y));
    PUT(exp2(x)); PUT(log2(x)); PUT(log10(x)); PUT(tanh(x)); PUT(pow(x, 1.5f)); PUT(powr(x, 0.5f)); PUT(pown(x, 3));
    PUT(fabs(-x)); PUT(floor(x)); PUT(ceil(x)); PUT(round(x)); PUT(trunc(y)); PUT(fmod(x, 0.7f)); PUT(hypot(x, x));
    PUT(fmin(x, 1.0f)); PUT(fmax(y, 1.0)); PUT(fma(x, x, x)); PUT(mad(x, x, x)); PUT(mix(x, 4.0f, 0.25f));
    PUT(clamp(x, 0.5f, 1.5f)); PUT(sign(x - 1)); PUT(step(1.0f, x)); PUT(isnan(x + NAN)); PUT(isinf(x + INFINITY));
    PUT(native_sin(x)); PUT(native_cos(x)); PUT(native_exp(x)); PUT(native_log(x)); PUT(native_powr(x, x));
    PUT(native_divide(x, 3.0f)); PUT(native_sqrt(x)); PUT(native_rsqrt(x)); PUT(native_recip(x));
    PUT(M_PI + M_E + M_E_F); PUT(FLT_MAX * FLT_MIN); PUT(1 / FLT_EPSILON); PUT(DBL_MAX * DBL_EPSILON);
}

kernel void vectors(global double *out) {
    global double *next = out + 64 * get_global_id(0);
    int id = get_global_id(0);
    float3 a = (float3)(1, id, -2.5f), b = (float3)(0.5f);
    float4 c = {1.0f, 2.0f, 3.0f, 4.0f};
    uint2 u = (uint2)(id, 9);
    long4 l = (long4)(1L << 40);
    b += 2.0f * a - a / 4.0f;
    c.s3 = -c.x;
    u = (u << 3 | u >> 1) % 7 ^ (u & 5);
    l *= id;
    PUT(b.x); PUT(b.y); PUT(b.z); PUT(c.w); PUT(u.x); PUT(u.s1); PUT(l.z); PUT((-a).y); PUT((a * b).z);
    PUT(dot(a, b)); PUT(length(c)); PUT(distance(a, b)); PUT(normalize(a).y); PUT(cross(a, b).x); PUT(cross(c, c + 1).z);
    PUT(min(a, b).y); PUT(max(a, 0.0f).z); PUT(clamp(a, 0.0f, 3.0f).y); PUT(fabs(a).z); PUT(sqrt(c).y); PUT(floor(a).z);
    PUT(mix(a, b, 0.25f).y); PUT(mad(a, a, b).y);
}
