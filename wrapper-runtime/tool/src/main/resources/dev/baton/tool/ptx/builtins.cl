// The built-in functions that libclc lacks for NVIDIA's cards, or has in a form that is wrong or slow there.
// These are linked first, and so take the place of libclc's.
#define BUILT_IN __attribute__((overloadable))

#define AXIS(name, beyond) \
    (axis == 0 ? __nvvm_read_ptx_sreg_##name##_x() : axis == 1 ? __nvvm_read_ptx_sreg_##name##_y() \
     : axis == 2 ? __nvvm_read_ptx_sreg_##name##_z() : beyond)

BUILT_IN size_t get_local_size(uint axis) { return (uint) AXIS(ntid, 1); }
BUILT_IN size_t get_num_groups(uint axis) { return (uint) AXIS(nctaid, 1); }
BUILT_IN size_t get_global_size(uint axis) { return get_local_size(axis) * get_num_groups(axis); }
BUILT_IN size_t get_global_offset(uint axis) { return 0; }

// Each of these makes the vector forms of a function from its scalar form. EACH gives the arguments for one part.
#define SPLIT(T, name, PARAMETERS, EACH) \
    BUILT_IN T##2 name(PARAMETERS(T##2)) { return (T##2)(name(EACH(.x)), name(EACH(.y))); } \
    BUILT_IN T##3 name(PARAMETERS(T##3)) { return (T##3)(name(EACH(.xy)), name(EACH(.z))); } \
    BUILT_IN T##4 name(PARAMETERS(T##4)) { return (T##4)(name(EACH(.lo)), name(EACH(.hi))); } \
    BUILT_IN T##8 name(PARAMETERS(T##8)) { return (T##8)(name(EACH(.lo)), name(EACH(.hi))); } \
    BUILT_IN T##16 name(PARAMETERS(T##16)) { return (T##16)(name(EACH(.lo)), name(EACH(.hi))); }
#define ONE(T) T a
#define TWO(T) T a, T b
#define THREE(T) T a, T b, T c
#define OF_ONE(part) a part
#define OF_TWO(part) a part, b part
#define OF_THREE(part) a part, b part, c part
#define UNARY(T, name, value) BUILT_IN T name(T a) { return value; } SPLIT(T, name, ONE, OF_ONE)
#define BINARY(T, name, value) BUILT_IN T name(T a, T b) { return value; } SPLIT(T, name, TWO, OF_TWO)
#define TERNARY(T, name, value) BUILT_IN T name(T a, T b, T c) { return value; } SPLIT(T, name, THREE, OF_THREE)

UNARY(float, native_sin, __nvvm_sin_approx_f(a))
UNARY(float, native_cos, __nvvm_cos_approx_f(a))
UNARY(float, native_exp2, __nvvm_ex2_approx_f(a))
UNARY(float, native_log2, __nvvm_lg2_approx_f(a))
UNARY(float, native_sqrt, __nvvm_sqrt_approx_f(a))
UNARY(float, native_rsqrt, __nvvm_rsqrt_approx_f(a))
BINARY(float, native_divide, __nvvm_div_approx_f(a, b))
UNARY(float, native_recip, native_divide(1.0f, a))
UNARY(float, native_tan, native_divide(native_sin(a), native_cos(a)))
UNARY(float, native_exp, native_exp2(a * M_LOG2E_F))
UNARY(float, native_exp10, native_exp2(a * 3.321928095f))
UNARY(float, native_log, native_log2(a) * M_LN2_F)
UNARY(float, native_log10, native_log2(a) * 0.3010299957f)
BINARY(float, native_powr, native_exp2(b * native_log2(a)))

// The card's own instruction is within the 2 ulp that OpenCL allows.
UNARY(float, rsqrt, __nvvm_rsqrt_approx_f(a))

#define HIGH_HALF(T, type) ({ T high; __asm__("mul.hi." type " %0, %1, %2;" : "=l"(high) : "l"(a), "l"(b)); high; })
BINARY(long, mul_hi, HIGH_HALF(long, "s64"))
BINARY(ulong, mul_hi, HIGH_HALF(ulong, "u64"))

// A definition here hides the other forms of a function, so these of libclc's are declared again.
#define MUL_HI(T) BUILT_IN T mul_hi(T, T); BUILT_IN u##T mul_hi(u##T, u##T);
MUL_HI(char)
MUL_HI(short)
MUL_HI(int)

#define MAD_HI(T) TERNARY(T, mad_hi, (u##T) mul_hi(a, b) + (u##T) c) TERNARY(u##T, mad_hi, mul_hi(a, b) + c)
MAD_HI(char)
MAD_HI(short)
MAD_HI(int)
MAD_HI(long)

#define ATOMIC(T, space, name, fetch) \
    BUILT_IN T atom_##name(volatile space T *p, T value) { return __atomic_##fetch(p, value, __ATOMIC_RELAXED); }
#define ATOMICS(T, space) \
    ATOMIC(T, space, add, fetch_add) ATOMIC(T, space, xchg, exchange_n) ATOMIC(T, space, min, fetch_min) \
    ATOMIC(T, space, max, fetch_max) ATOMIC(T, space, and, fetch_and) ATOMIC(T, space, or, fetch_or) \
    ATOMIC(T, space, xor, fetch_xor) \
    BUILT_IN T atom_sub(volatile space T *p, T value) { return atom_add(p, (T) -(ulong) value); } \
    BUILT_IN T atom_inc(volatile space T *p) { return atom_add(p, (T) 1); } \
    BUILT_IN T atom_dec(volatile space T *p) { return atom_add(p, (T) -1); } \
    BUILT_IN T atom_cmpxchg(volatile space T *p, T old, T value) { return __sync_val_compare_and_swap(p, old, value); }
ATOMICS(long, global)
ATOMICS(long, local)
ATOMICS(ulong, global)
ATOMICS(ulong, local)
