// OpenCL C's built-in names, for CUDA. Keywords and literals are rewritten before this applies: see Prelude.java.
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef long long baton_long;
typedef unsigned long long baton_ulong;

#define BATON_CUDA 1
#define cl_khr_fp64 1
#define reqd_work_group_size(x, y, z)
#define work_group_size_hint(x, y, z)
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define M_PI 3.14159265358979323846
#define M_PI_F 3.14159265358979323846f
#define M_E 2.71828182845904523536
#define M_E_F 2.71828182845904523536f
#define FLT_MAX 3.402823466e38f
#define FLT_MIN 1.175494351e-38f
#define FLT_EPSILON 1.192092896e-7f
#define DBL_MAX 1.7976931348623157e308
#define DBL_EPSILON 2.2204460492503131e-16
#define MAXFLOAT FLT_MAX
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffffu
#define LONG_MAX 0x7fffffffffffffffLL
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 0xffffffffffffffffULL
#define BATON_FN static __device__ __forceinline__

// Work items.
#define BATON_AXIS(v, d, beyond) ((size_t) ((d) == 0 ? v.x : (d) == 1 ? v.y : (d) == 2 ? v.z : beyond))
BATON_FN size_t get_local_id(uint d) { return BATON_AXIS(threadIdx, d, 0); }
BATON_FN size_t get_group_id(uint d) { return BATON_AXIS(blockIdx, d, 0); }
BATON_FN size_t get_local_size(uint d) { return BATON_AXIS(blockDim, d, 1); }
BATON_FN size_t get_num_groups(uint d) { return BATON_AXIS(gridDim, d, 1); }
BATON_FN size_t get_global_id(uint d) { return get_group_id(d) * get_local_size(d) + get_local_id(d); }
BATON_FN size_t get_global_size(uint d) { return get_num_groups(d) * get_local_size(d); }
BATON_FN size_t get_global_offset(uint) { return 0; }
BATON_FN void barrier(int) { __syncthreads(); }
BATON_FN void mem_fence(int) { __threadfence(); }

// A local pointer is passed as an offset into shared memory. The host knows such a parameter in PTX by its odd size.
struct baton_local { uchar bytes[7]; };
extern __shared__ __align__(32) uchar baton_shared[];
BATON_FN void *baton_pointer(baton_local at) { return baton_shared + (at.bytes[0] | at.bytes[1] << 8 | at.bytes[2] << 16); }

// Atomics. The operand takes the type of what is pointed to.
template <class T> struct baton_same { typedef T type; };
#define BATON_ATOMIC(name, call) \
    template <class T> BATON_FN T atomic_##name(volatile T *p, typename baton_same<T>::type v) { return call; } \
    template <class T> BATON_FN T atom_##name(volatile T *p, typename baton_same<T>::type v) { return call; }
template <class T> BATON_FN T *baton_bits(volatile T *p) { return (T *) p; }
BATON_FN baton_ulong *baton_bits(volatile baton_long *p) { return (baton_ulong *) p; }
BATON_ATOMIC(add, atomicAdd(baton_bits(p), v))
BATON_ATOMIC(sub, atomicAdd(baton_bits(p), 0 - v))
BATON_ATOMIC(xchg, atomicExch(baton_bits(p), v))
BATON_ATOMIC(and, atomicAnd(baton_bits(p), v))
BATON_ATOMIC(or, atomicOr(baton_bits(p), v))
BATON_ATOMIC(xor, atomicXor(baton_bits(p), v))
BATON_ATOMIC(min, atomicMin((T *) p, v))
BATON_ATOMIC(max, atomicMax((T *) p, v))
template <class T> BATON_FN T atomic_inc(volatile T *p) { return atomic_add(p, 1); }
template <class T> BATON_FN T atomic_dec(volatile T *p) { return atomic_sub(p, 1); }
template <class T> BATON_FN T atomic_cmpxchg(volatile T *p, typename baton_same<T>::type was, typename baton_same<T>::type v) {
    return atomicCAS(baton_bits(p), was, v);
}
#define atom_inc atomic_inc
#define atom_dec atomic_dec
#define atom_cmpxchg atomic_cmpxchg

// Integers. Only 32 and 64 bits: a narrower operand would be widened and give another answer, so it does not compile.
#define BATON_INTEGER(T, U, BITS, POPCOUNT, CLZ, HIGH) \
    BATON_FN T popcount(T x) { return POPCOUNT(x); } \
    BATON_FN T clz(T x) { return CLZ(x); } \
    BATON_FN T mul_hi(T a, T b) { return HIGH(a, b); } \
    BATON_FN T rotate(T x, T n) { return (U) x << (n & (BITS - 1)) | (U) x >> (-(U) n & (BITS - 1)); }
BATON_INTEGER(int, uint, 32, __popc, __clz, __mulhi)
BATON_INTEGER(uint, uint, 32, __popc, __clz, __umulhi)
BATON_INTEGER(baton_long, baton_ulong, 64, __popcll, __clzll, __mul64hi)
BATON_INTEGER(baton_ulong, baton_ulong, 64, __popcll, __clzll, __umul64hi)
template <class T> T popcount(T) = delete;
template <class T> T clz(T) = delete;
template <class T> T mul_hi(T, T) = delete;
template <class T> T rotate(T, T) = delete;
template <class T> BATON_FN T mul24(T a, T b) { return a * b; }
template <class T> BATON_FN T mad24(T a, T b, T c) { return a * b + c; }

// Maths beyond what CUDA already has under the same names.
template <class T, class L, class H> BATON_FN T clamp(T x, L low, H high) { return min(max(x, (T) low), (T) high); }
template <class T> BATON_FN T mad(T a, T b, T c) { return a * b + c; }
template <class T, class S> BATON_FN T mix(T a, T b, S t) { return a + (b - a) * t; }
template <class T, class C> BATON_FN T select(T a, T b, C c) { return c ? b : a; }
template <class T> BATON_FN T sign(T x) { return x > 0 ? 1 : x < 0 ? -1 : x == x ? x : 0; }
template <class T> BATON_FN T step(T edge, T x) { return x < edge ? 0 : 1; }
template <class T> BATON_FN T powr(T x, T y) { return pow(x, y); }
template <class T> BATON_FN T pown(T x, int n) { return pow(x, (T) n); }
#define native_sin __sinf
#define native_cos __cosf
#define native_exp __expf
#define native_log __logf
#define native_powr __powf
#define native_divide __fdividef
#define native_sqrt sqrtf
#define native_rsqrt rsqrtf
#define native_recip(x) (1.0f / (x))

// Vectors of 2, 3 and 4. A vector of 3 takes the room of 4.
template <class T, int N> struct __align__(sizeof(T) * (N == 3 ? 4 : N)) baton_parts {
    union { T x, s0; }; union { T y, s1; }; union { T z, s2; }; union { T w, s3; };
};
template <class T> struct __align__(sizeof(T) * 2) baton_parts<T, 2> { union { T x, s0; }; union { T y, s1; }; };
template <class T, int N> struct baton_vector : baton_parts<T, N> {
    baton_vector() = default;
    __device__ baton_vector(T all) { for (int i = 0; i < N; i++) at(i) = all; }
    template <class... Rest> __device__ baton_vector(T first, T second, Rest... rest) {
        static_assert(sizeof...(rest) + 2 == N, "a vector literal needs one number, or one for each component");
        const T given[] = {first, second, (T) rest...};
        for (int i = 0; i < N; i++) at(i) = given[i];
    }
    __device__ T &at(int i) { return (&this->x)[i]; }
};
#define BATON_EACH(expression) baton_vector<T, N> r; for (int i = 0; i < N; i++) r.at(i) = expression; return r;
#define BATON_V template <class T, int N> BATON_FN baton_vector<T, N>
#define BATON_OTHER typename baton_same<baton_vector<T, N> >::type
#define BATON_OPERATOR(op) \
    BATON_V operator op(baton_vector<T, N> a, BATON_OTHER b) { BATON_EACH(a.at(i) op b.at(i)) } \
    BATON_V operator op(typename baton_same<T>::type a, baton_vector<T, N> b) { BATON_EACH(a op b.at(i)) } \
    BATON_V operator op##=(baton_vector<T, N> &a, BATON_OTHER b) { return a = a op b; }
BATON_OPERATOR(+) BATON_OPERATOR(-) BATON_OPERATOR(*) BATON_OPERATOR(/) BATON_OPERATOR(%)
BATON_OPERATOR(&) BATON_OPERATOR(|) BATON_OPERATOR(^) BATON_OPERATOR(<<) BATON_OPERATOR(>>)
BATON_V operator-(baton_vector<T, N> a) { BATON_EACH(-a.at(i)) }
BATON_V min(baton_vector<T, N> a, BATON_OTHER b) { BATON_EACH(min(a.at(i), b.at(i))) }
BATON_V max(baton_vector<T, N> a, BATON_OTHER b) { BATON_EACH(max(a.at(i), b.at(i))) }
BATON_V fabs(baton_vector<T, N> a) { BATON_EACH(fabs(a.at(i))) }
BATON_V sqrt(baton_vector<T, N> a) { BATON_EACH(sqrt(a.at(i))) }
BATON_V floor(baton_vector<T, N> a) { BATON_EACH(floor(a.at(i))) }
template <class T, int N> BATON_FN T dot(baton_vector<T, N> a, baton_vector<T, N> b) {
    T sum = 0;
    for (int i = 0; i < N; i++) sum += a.at(i) * b.at(i);
    return sum;
}
template <class T, int N> BATON_FN T length(baton_vector<T, N> a) { return sqrt(dot(a, a)); }
template <class T, int N> BATON_FN T distance(baton_vector<T, N> a, baton_vector<T, N> b) { return length(a - b); }
BATON_V normalize(baton_vector<T, N> a) { return length(a) == 0 ? a : a / length(a); }
BATON_V cross(baton_vector<T, N> a, baton_vector<T, N> b) {
    BATON_EACH(i == 3 ? 0 : a.at((i + 1) % 3) * b.at((i + 2) % 3) - a.at((i + 2) % 3) * b.at((i + 1) % 3))
}

// Each scalar type's vectors, conversion and reinterpretation.
#define BATON_TYPE(name, T) \
    typedef baton_vector<T, 2> baton_##name##2; \
    typedef baton_vector<T, 3> baton_##name##3; \
    typedef baton_vector<T, 4> baton_##name##4; \
    template <class F> BATON_FN T convert_##name(F x) { return (T) x; } \
    template <class F> BATON_FN T as_##name(F x) { \
        static_assert(sizeof(F) == sizeof(T), "as_" #name " needs an operand of the same size"); \
        T r; memcpy(&r, &x, sizeof r); return r; \
    }
BATON_TYPE(char, signed char) BATON_TYPE(uchar, uchar) BATON_TYPE(short, short) BATON_TYPE(ushort, ushort)
BATON_TYPE(int, int) BATON_TYPE(uint, uint) BATON_TYPE(long, baton_long) BATON_TYPE(ulong, baton_ulong)
BATON_TYPE(float, float) BATON_TYPE(double, double)
