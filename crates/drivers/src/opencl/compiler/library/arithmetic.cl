// The functions that a GPU has instructions for, and those that libclc leaves out.

OF_ONE(float, rsqrt, __nvvm_rsqrt_approx_f(x))

// libclc has these too, but marks them as exchanges between threads, and LLVM unrolls no open loop that holds one.
#define INSTRUCTIONS(T)                                                                                       \
    OF_ONE(T, fabs, __builtin_elementwise_abs(x)) OF_ONE(T, sqrt, __builtin_elementwise_sqrt(x))              \
    OF_ONE(T, floor, __builtin_elementwise_floor(x)) OF_ONE(T, ceil, __builtin_elementwise_ceil(x))           \
    OF_ONE(T, trunc, __builtin_elementwise_trunc(x)) OF_ONE(T, rint, __builtin_elementwise_rint(x))           \
    OF_TWO(T, copysign, __builtin_elementwise_copysign(x, y)) OF_THREE(T, fma, __builtin_elementwise_fma(x, y, z))
INSTRUCTIONS(float)
INSTRUCTIONS(double)

// The half_ functions may be off by 8,192 units in the last place. Only those of small error everywhere are approximated.
#define APPROXIMATE(FORM, NAME, VALUE) FORM(float, native_##NAME, VALUE) FORM(float, half_##NAME, VALUE)
APPROXIMATE(OF_ONE, rsqrt, __nvvm_rsqrt_approx_f(x))
APPROXIMATE(OF_ONE, sqrt, __nvvm_sqrt_approx_f(x))
APPROXIMATE(OF_ONE, exp2, __nvvm_ex2_approx_f(x))
APPROXIMATE(OF_ONE, exp, native_exp2(x * M_LOG2E_F))
APPROXIMATE(OF_ONE, exp10, native_exp2(x * (M_LN10_F * M_LOG2E_F)))
OF_ONE(float, native_log2, __nvvm_lg2_approx_f(x))
OF_ONE(float, native_log, native_log2(x) * M_LN2_F)
OF_ONE(float, native_log10, native_log2(x) * (M_LN2_F * M_LOG10E_F))
OF_ONE(float, native_sin, __nvvm_sin_approx_f(x))
OF_ONE(float, native_cos, __nvvm_cos_approx_f(x))
OF_TWO(float, native_divide, __nvvm_div_approx_f(x, y))
OF_ONE(float, native_recip, native_divide(1.0f, x))
OF_ONE(float, native_tan, native_divide(native_sin(x), native_cos(x)))
OF_TWO(float, native_powr, native_exp2(y * native_log2(x)))

// libclc's makes an infinity of a NaN. Steps down stop short of the subnormal numbers, so that only the last rounds.
#define SCALING(T, BITS, MOST, DIGITS)                                                                 \
    HELPER T scaled(T x, int n) { return x * as_##T((BITS)(n + MOST) << (DIGITS - 1)); }               \
    BUILTIN T ldexp(T x, int n) {                                                                      \
        _Pragma("unroll") for (int round = 0; round < 2; round++) {                                    \
            int step = n > MOST ? MOST : n < 1 - MOST ? 1 - MOST + DIGITS : 0;                         \
            x = scaled(x, step), n -= step;                                                            \
        }                                                                                              \
        return scaled(x, n > MOST ? MOST : n < 1 - MOST ? 1 - MOST : n);                               \
    }                                                                                                  \
    FOR_LENGTHS(VECTOR_SCALING, T)
#define VECTOR_SCALING(N, T)                                                    \
    BUILTIN T##N ldexp(T##N x, int##N n) EACH_ELEMENT(N, T, ldexp(x[i], n[i]))  \
    BUILTIN T##N ldexp(T##N x, int n) EACH_ELEMENT(N, T, ldexp(x[i], n))
SCALING(float, uint, 127, 24)
SCALING(double, ulong, 1023, 53)

// libclc's counts on fabs to clear the sign of a NaN, which PTX does not promise.
BUILTIN double acos(double x);
OF_ONE(double, acospi, acos(x) / M_PI)

OF_TWO(int, mul24, __nvvm_mul24_i(x, y))
OF_TWO(uint, mul24, __nvvm_mul24_ui(x, y))
OF_THREE(int, mad24, (uint)mul24(x, y) + z)
OF_THREE(uint, mad24, mul24(x, y) + z)

#define HIGH_PRODUCT(TYPE) ({ ulong high; __asm("mul.hi." TYPE " %0, %1, %2;" : "=l"(high) : "l"(x), "l"(y)); high; })
OF_TWO(long, mul_hi, HIGH_PRODUCT("s64"))
OF_TWO(ulong, mul_hi, HIGH_PRODUCT("u64"))

#define MORE_INTEGER_FUNCTIONS(T, ...)                                                    \
    BUILTIN T mul_hi(T x, T y);                                                           \
    OF_THREE(T, mad_hi, (ulong)mul_hi(x, y) + z)                                          \
    OF_ONE(T, ctz, x == 0 ? 8 * sizeof x : sizeof x == 8 ? __builtin_ctzl(x) : __builtin_ctz(x))
FOR_INTEGERS(MORE_INTEGER_FUNCTIONS)

// libclc's lets a NaN through.
#define CLAMP_BY_SCALARS(N, T) BUILTIN T##N clamp(T##N x, T y, T z) { return clamp(x, (T##N)y, (T##N)z); }
#define CLAMP(T) \
    OF_THREE(T, clamp, __builtin_elementwise_min(__builtin_elementwise_max(x, y), z)) FOR_LENGTHS(CLAMP_BY_SCALARS, T)
CLAMP(float)
CLAMP(double)
