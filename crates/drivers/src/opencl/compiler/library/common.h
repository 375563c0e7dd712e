// What libclc lacks of OpenCL C's built-in functions, or has in a form that does not suit a GPU. These come first when a
// program is linked. WIDTH is the number of lanes in a warp.

#include <opencl-c-base.h>

#define BUILTIN __attribute__((overloadable, always_inline))
#define HELPER static __attribute__((overloadable, always_inline))

// Each calls F(element type, ...) once for each type.
#define FOR_INTEGERS(F, ...)                                                                  \
    F(char, __VA_ARGS__) F(uchar, __VA_ARGS__) F(short, __VA_ARGS__) F(ushort, __VA_ARGS__)   \
    F(int, __VA_ARGS__) F(uint, __VA_ARGS__) F(long, __VA_ARGS__) F(ulong, __VA_ARGS__)
#define FOR_NUMBERS(F, ...) FOR_INTEGERS(F, __VA_ARGS__) F(float, __VA_ARGS__) F(double, __VA_ARGS__)
#define FOR_LENGTHS(F, ...) \
    F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)

#define EACH_ELEMENT(N, T, VALUE)                           \
    {                                                       \
        T##N result;                                        \
        _Pragma("unroll") for (int i = 0; i < N; i++)       \
            result[i] = VALUE;                              \
        return result;                                      \
    }
#define VECTOR_OF_ONE(N, T, NAME) BUILTIN T##N NAME(T##N x) EACH_ELEMENT(N, T, NAME(x[i]))
#define VECTOR_OF_TWO(N, T, NAME) BUILTIN T##N NAME(T##N x, T##N y) EACH_ELEMENT(N, T, NAME(x[i], y[i]))
#define VECTOR_OF_THREE(N, T, NAME) \
    BUILTIN T##N NAME(T##N x, T##N y, T##N z) EACH_ELEMENT(N, T, NAME(x[i], y[i], z[i]))

// Each defines a function of x, of x and y, or of x, y and z, for a type and for its vectors.
#define OF_ONE(T, NAME, VALUE) BUILTIN T NAME(T x) { return VALUE; } FOR_LENGTHS(VECTOR_OF_ONE, T, NAME)
#define OF_TWO(T, NAME, VALUE) BUILTIN T NAME(T x, T y) { return VALUE; } FOR_LENGTHS(VECTOR_OF_TWO, T, NAME)
#define OF_THREE(T, NAME, VALUE) \
    BUILTIN T NAME(T x, T y, T z) { return VALUE; } FOR_LENGTHS(VECTOR_OF_THREE, T, NAME)
