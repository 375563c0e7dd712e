// Conversions with a directed rounding. libclc's round the wrong way at the ends of a type's range.

// Each type's name in PTX, and the constraint for its register.
#define PTX_int "s32"
#define PTX_uint "u32"
#define PTX_long "s64"
#define PTX_ulong "u64"
#define PTX_float "f32"
#define PTX_double "f64"
#define IN_int "r"
#define IN_uint "r"
#define IN_long "l"
#define IN_ulong "l"
#define IN_float "f"
#define IN_double "d"

#define ROUNDED_VECTOR(N, TO, FROM, MODE) \
    BUILTIN TO##N convert_##TO##N##_##MODE(FROM##N x) EACH_ELEMENT(N, TO, convert_##TO##_##MODE(x[i]))
#define ROUNDED(TO, FROM, MODE, PTX_MODE)                                                            \
    BUILTIN TO convert_##TO##_##MODE(FROM x) {                                                       \
        TO result;                                                                                   \
        __asm("cvt." PTX_MODE "." PTX_##TO "." PTX_##FROM " %0, %1;" : "=" IN_##TO(result) : IN_##FROM(x)); \
        return result;                                                                               \
    }                                                                                                \
    FOR_LENGTHS(ROUNDED_VECTOR, TO, FROM, MODE)

#define STORED_HALVES(N, NAME, ROOM, T, MODE, SPACE)                                                 \
    BUILTIN void NAME##N##_##MODE(T##N x, size_t index, SPACE half *to) {                            \
        _Pragma("unroll") for (int i = 0; i < N; i++) vstore_half_##MODE(x[i], index * (ROOM) + i, to); \
    }
#define HALF_VECTORS(N, T, MODE, SPACE) \
    STORED_HALVES(N, vstore_half, N, T, MODE, SPACE) STORED_HALVES(N, vstorea_half, N == 3 ? 4 : N, T, MODE, SPACE)
#define HALVES_IN(SPACE, T, MODE, PTX_MODE)                                                          \
    BUILTIN void vstore_half_##MODE(T x, size_t index, SPACE half *to) {                             \
        ushort bits;                                                                                 \
        __asm("cvt." PTX_MODE ".f16." PTX_##T " %0, %1;" : "=h"(bits) : IN_##T(x));                  \
        ((SPACE ushort *)to)[index] = bits;                                                          \
    }                                                                                                \
    FOR_LENGTHS(HALF_VECTORS, T, MODE, SPACE)
#define HALVES(...) HALVES_IN(global, __VA_ARGS__) HALVES_IN(local, __VA_ARGS__) HALVES_IN(private, __VA_ARGS__)

#define DIRECTED(...)                                                                                \
    ROUNDED(float, int, __VA_ARGS__) ROUNDED(float, uint, __VA_ARGS__)                               \
    ROUNDED(float, long, __VA_ARGS__) ROUNDED(float, ulong, __VA_ARGS__)                             \
    ROUNDED(double, long, __VA_ARGS__) ROUNDED(double, ulong, __VA_ARGS__)                           \
    ROUNDED(float, double, __VA_ARGS__) HALVES(float, __VA_ARGS__) HALVES(double, __VA_ARGS__)
DIRECTED(rtz, "rz")
DIRECTED(rtp, "rp")
DIRECTED(rtn, "rm")
