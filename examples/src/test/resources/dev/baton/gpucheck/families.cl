// A kernel for each family of built-in functions and each kind of parameter. Each work item writes up to 96 results.
// PUT's must be the same everywhere. NEAR's may differ in their last bits, and ROUGH's by a thousandth.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define START global long *next = out + 2 * 96 * get_global_id(0); int id = get_global_id(0)
#define PUT(value) (*next++ = 1, *next++ = (long) (value))
#define NEAR(value) (*next++ = 2, *next++ = as_long((double) (value)))
#define ROUGH(value) (*next++ = 3, *next++ = as_long((double) (value)))

typedef uint2 pair;
typedef double real;
typedef struct { int class; unsigned long new; } record;
constant int table[4] = {3, 1, 4, 1};

inline float twice(float this) { return 2 * this; }
__attribute__((noinline)) int look_up(constant int *from, int at) { return from[at & 3]; }
__attribute__((noinline)) record gather(local const int *from, private int *own) { return (record){from[1], *own}; }

kernel void scalars(global long *out, char a, ushort b, int c, ulong d, float e, real f) {
    START;
    PUT(a); PUT(b); PUT(c); PUT(d); PUT(as_int(e)); PUT(as_long(f)); PUT(a * id);
}

kernel void pointers(global long *restrict out, constant int *given, local char *few, local float4 *wide,
                     global const int *plain, local long more[]) {
    START;
    local int tile[8];
    int me = get_local_id(0);
    tile[me] = id * id, few[me] = -id, wide[me] = (float4)(id), more[me] = 1L << (32 + id);
    barrier(CLK_LOCAL_MEM_FENCE);
    record both = gather(tile, &me);
    PUT(tile[7 - me]); PUT(few[7 - me]); PUT(wide[7 - me].w); PUT(more[7 - me]); PUT(both.class + both.new);
    PUT(look_up(given, id)); PUT(look_up(id & 1 ? table : given, id)); PUT(vload4(1, given).y); PUT(plain[id]);
}

kernel void calls_a_kernel(global long *out, constant int *given, global const int *plain) {
    scalars(out, given[1], plain[2], 3, 4, 5, 6);
}

kernel __attribute__((reqd_work_group_size(8, 1, 1))) void work_items(global long *out) {
    START;
    for (uint axis = 0; axis < 3; axis++) {
        PUT(get_global_id(axis)); PUT(get_local_id(axis)); PUT(get_group_id(axis)); PUT(get_global_size(axis));
        PUT(get_local_size(axis)); PUT(get_num_groups(axis)); PUT(get_global_offset(axis));
    }
}

// Its size is a prime, so on CUDA the last block has threads to spare.
kernel void prime_size(global long *out) {
    START;
    PUT(id); PUT(get_global_size(0)); PUT(get_global_size(1));
}

kernel void atomics(global long *out, global int *counter) {
    START;
    local int n[12];
    local long wide[3];
    local uint bits;
    int me = get_local_id(0);
    if (me == 0) {
        for (int i = 0; i < 12; i++) n[i] = 5;
        wide[0] = wide[1] = wide[2] = bits = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(n, id); atomic_sub(n + 1, id); atomic_inc(n + 2); atomic_dec(n + 3); atomic_min(n + 4, -id);
    atomic_max(n + 5, id); atomic_and(n + 6, 6); atomic_or(n + 7, id); atomic_xor(n + 8, id * id);
    atomic_xchg(n + 9, 9); atomic_cmpxchg(n + 10, 5, 6); atomic_cmpxchg(n + 11, 4, 6); atomic_max(&bits, ~(uint) id);
    atom_add(wide, -(1L << 40)); atom_min(wide + 1, -(long) id); atom_inc(wide + 2);
    atomic_add(counter + get_group_id(0), id);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int i = 0; i < 12; i++) PUT(n[i]);
    PUT(wide[0]); PUT(wide[1]); PUT(wide[2]); PUT(bits); PUT(counter[get_group_id(0)]);
}

kernel void integers(global long *out) {
    START;
    int i = id * 5 - 17;
    uint u = 0x9e3779b9u * id;
    long l = i * 0x123456789L;
    ulong w = u * 0x9e3779b97f4a7c15ul;
    char c = u >> 8;
    short s = u >> 3;
    PUT(popcount(u)); PUT(popcount(l)); PUT(popcount(c)); PUT(clz(u)); PUT(clz(s)); PUT(clz(w));
    PUT(abs(i)); PUT(abs(l)); PUT(abs(i) - 20 > 0); PUT(abs(INT_MIN + id)); PUT(abs_diff(i, INT_MAX));
    PUT(mul_hi(u, u)); PUT(mul_hi(i, INT_MAX)); PUT(mul_hi(w, w)); PUT(mul_hi(l, LONG_MIN)); PUT(mul_hi(c, c));
    PUT(mad_hi(u, u, u)); PUT(mad_hi(l, (long) w, l)); PUT(mad_hi(s, s, s)); PUT(mul_hi((ulong3)(w, 3, ~w), (ulong3)(w)).z);
    PUT(rotate(u, 7u)); PUT(rotate(u, 32u)); PUT(rotate(i, i)); PUT(rotate(w, (ulong) i)); PUT(rotate(c, (char) id));
    PUT(add_sat(u, u)); PUT(sub_sat(c, (char) 100)); PUT(add_sat((long) w, (long) w)); PUT(mad_sat(i, (int) u, i));
    PUT(hadd(u, ~0u)); PUT(rhadd(i, INT_MIN)); PUT(upsample(s, (ushort) u)); PUT(mul24(i, 9)); PUT(mad24(i, i, 3));
    PUT(min(i, 3)); PUT(max(w, (ulong) l)); PUT(clamp(i, -4, 9)); PUT(u << (30 + id)); PUT(l >> (60 + id));
    PUT(w / (u | 1)); PUT(l % 1000003); PUT(i / 3); PUT(u % 7);
}

kernel void conversions(global long *out) {
    START;
    float x = (id - 7.5f) * 41.25f;
    uint u = 0x9e3779b9u * id;
    PUT(convert_int(x)); PUT(convert_int_rte(id + 0.5f)); PUT(convert_int_rtp(x)); PUT(convert_long_rtn(x));
    PUT(convert_uchar(u)); PUT(convert_uchar_sat(x)); PUT(convert_short_sat((int) u)); PUT(convert_int_sat(x * 1e8f));
    PUT(as_int(convert_float(u))); PUT(as_int(convert_float_rtz(u))); PUT(as_int((float) (0.1 * id)));
    PUT(convert_char4_sat((int4)(id * 20)).w); PUT(as_uchar4(u).y); PUT(as_ulong((uint2)(u, id)));
}

kernel void maths(global long *out) {
    START;
    float x = 0.1f + id / 8.0f, whole;
    int exponent;
#define BOTH(call) NEAR(call(x)); NEAR(call((double) x))
    BOTH(sqrt); BOTH(rsqrt); BOTH(cbrt); BOTH(sin); BOTH(cos); BOTH(tan); BOTH(atan); BOTH(sinh); BOTH(tanh); BOTH(asinh);
    BOTH(exp); BOTH(exp2); BOTH(exp10); BOTH(expm1); BOTH(log); BOTH(log2); BOTH(log10); BOTH(log1p); BOTH(erf);
    BOTH(erfc); BOTH(tgamma); BOTH(sinpi); BOTH(floor); BOTH(ceil); BOTH(round); BOTH(rint); BOTH(trunc);
    NEAR(asin(x / 2)); NEAR(acos(x / 2.0)); NEAR(atan2(x, -2.0f)); NEAR(pow(x, 1.5f)); NEAR(pow((double) x, -2.5));
    NEAR(powr(x, 0.5f)); NEAR(pown(x, 3)); NEAR(rootn(x, 3)); NEAR(hypot(x, 3 * x)); NEAR(fmod(x, 0.7f));
    NEAR(remainder(x, 0.7f)); NEAR(fdim(x, 1.0f)); NEAR(fmin(x, 1.0f)); NEAR(copysign(x, -1.0f)); NEAR(ldexp(x, id));
    NEAR(frexp(x, &exponent)); PUT(exponent); NEAR(fract(x, &whole)); NEAR(modf(x, &whole)); PUT(ilogb(x));
    NEAR(sin(x * 1e6f)); NEAR(cos(x * 1e12)); NEAR(mad(x, x, x)); NEAR(twice(x)); PUT(as_int(nextafter(x, 9.0f)));
}

kernel void native_maths(global long *out) {
    START;
    float x = 0.1f + id / 16.0f;
    ROUGH(native_sin(x)); ROUGH(native_cos(x)); ROUGH(native_tan(x)); ROUGH(native_exp(x)); ROUGH(native_exp2(x));
    ROUGH(native_exp10(x)); ROUGH(native_log(x)); ROUGH(native_log2(x)); ROUGH(native_log10(x)); ROUGH(native_sqrt(x));
    ROUGH(native_rsqrt(x)); ROUGH(native_recip(x)); ROUGH(native_powr(x, x)); ROUGH(native_divide(x, 3.0f));
    ROUGH(native_exp((float8)(1, 2, 3, 4, 5, x, 7, 8)).s5); ROUGH(half_sqrt(x)); ROUGH(half_exp(x)); ROUGH(half_sin(x));
}

kernel void common_and_geometric(global long *out) {
    START;
    float x = 0.1f + id / 8.0f;
    float3 a = (float3)(1, id, -2.5f), b = (float3)(0.5f, 2, x);
    NEAR(clamp(x, 0.5f, 1.5f)); NEAR(mix(x, 4.0f, 0.25f)); NEAR(sign(x - 1)); NEAR(step(1.0f, x)); NEAR(degrees(x));
    NEAR(smoothstep(0.0f, 2.0f, x)); NEAR(dot(a, b)); NEAR(cross(a, b).x); NEAR(length(a)); NEAR(distance(a, b));
    NEAR(normalize(a).y); NEAR(length((float2)(3e30f, 4e30f) * x)); ROUGH(fast_length(a));
}

kernel void relational(global long *out) {
    START;
    float x = id == 3 ? NAN : id == 4 ? INFINITY : id - 7.0f;
    int4 v = (int4)(id, -id, 5, 9);
    PUT(isnan(x)); PUT(isinf(x)); PUT(isfinite(x)); PUT(isnormal(x)); PUT(signbit(id - 7.0f)); PUT(isless(x, 0.0f));
    PUT(isunordered(x, 1.0f)); PUT(isnan((float2)(x, 1)).x); PUT((v > 4).x); PUT(any(v)); PUT(all(v - 10));
    PUT(select(1, 2, id > 7)); PUT(select(v, -v, v).y); PUT(bitselect(id, ~id, 6)); PUT((v > 4 ? v : -v).x);
}

kernel void vectors(global long *out) {
    START;
    pair p = (pair)(3 + id, 5);
    int8 e = (int8)((int2)(id, 1), 2, (int4)(3), id * id);
    uchar16 bytes = (uchar16)(id * 17) + (uchar16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    long3 l = (long3)(1L << 40) * id;
    e.s13 = e.s70, p = (p << 3 | p >> 1) % 7 ^ (p & 5);
    PUT(((pair)(3, 5)).x); PUT(p.x); PUT(p.y); PUT(e.odd.x); PUT(e.hi.w); PUT(e.s3); PUT(bytes.sf); PUT(l.zyx.x);
    PUT(shuffle(e, (uint2)(id, 1)).x); PUT(shuffle2(e, -e, (uint4)(id)).w); PUT(sizeof(float3)); PUT(vec_step(l));
}

kernel void loads_and_copies(global long *out, global const int *plain) {
    START;
    local int copy[8];
    int own[8] = {0};
    ushort halves[2];
    event_t done = async_work_group_copy(copy, plain + 8 * get_group_id(0), 8, 0);
    wait_group_events(1, &done);
    vstore3(vload3(id % 5, plain), 1, own);
    vstore_half(id / 3.0f, 1, (half *) halves);
    PUT(copy[7 - get_local_id(0)]); PUT(own[id & 7]); PUT(halves[1]); NEAR(vload_half(1, (half *) halves));
}

kernel void language(global long *out, float near_one) {
#pragma OPENCL FP_CONTRACT OFF
    START;
    // Fused, this would be 2^-24.
    PUT(as_int(near_one * near_one - (2 * near_one - 1))); PUT(as_int(fma(near_one, near_one, 1 - 2 * near_one)));
    PUT(table[id & 3]); PUT(FROM_THE_OPTIONS); PUT(sizeof(long) + sizeof(size_t)); PUT((char) (id * 40));
#if defined(__ENDIAN_LITTLE__) && __OPENCL_VERSION__ >= 120
    PUT(1);
#endif
}

// The twins of the kernels in families.cu.
kernel void cuda_types(global long *out, uchar a, ulong b, float c) {
    START;
    PUT(a + id); PUT(mul_hi(b, b + id)); PUT(UINT_MAX); NEAR(sin(c * id) * M_PI_F); NEAR(exp((double) c));
}

kernel void cuda_shared(global long *out, local int *dynamic) {
    START;
    dynamic[get_local_id(0)] = id * id;
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(dynamic[7 - get_local_id(0)]);
}

kernel void cuda_unfused(global long *out, float near_one) {
#pragma OPENCL FP_CONTRACT OFF
    START;
    PUT(as_int(near_one * near_one - (2 * near_one - 1)));
}
