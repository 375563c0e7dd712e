// OpenCL C 1.2. Values come from memory, where the compiler cannot see them.
#include "expect.h"

constant int primes[] = {2, 3, 5, 7};
constant struct { int number; constant char *name; constant int *prime; } named[] = {{1, "one", primes}, {2, "two", &primes[3]}};

inline int twice(int x) { return 2 * x; }
__attribute__((noinline)) int4 apart(int4 x, private int *sum) { return *sum = x.x + x.w, x.wzyx; }

kernel void spaces(global int *values, constant int *table, local int *first, local char *second) {
    local short own[100];
    int i = get_local_id(0), other = 99 - i, stack[4];
    first[i] = table[i], second[i] = -i, own[i] = twice(i);
    for (int k = 0; k < 4; k++) stack[values[k]] = primes[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(first[other] == other && second[other] == -other && own[other] == 2 * other);
    EXPECT(stack[i % 4] == primes[i % 4]);
    EXPECT(named[values[1]].name[1] == 'w' && *named[values[1]].prime == 7 && named[values[1]].number == 2);
    int sum;
    EXPECT(apart(vload4(1, values), &sum).y == 6 && sum == 11);
}

kernel void called(global int *values) { values[get_global_id(0)] += 1000; }

kernel void calling(global int *values) {
    called(values);
    EXPECT(values[get_global_id(0)] == get_global_id(0) + 1000);
}

// Indices are computed in 32 bits where that is enough, which must change no result.
kernel void widths(global int *values) {
    long big = (long)values[3] << 31 | get_global_id(0);
    int low = big + get_group_id(0) * 256;
    EXPECT(big >> 32 == 1 && low < 0 && (long)low == -2147483648L + get_global_id(0) + get_group_id(0) * 256);
    EXPECT((ulong)(uint)big * 4 == 0x200000000 + 4 * get_global_id(0));
    EXPECT((long)((ulong)big << 32) >> 40 == -0x800000 && (ulong)big << 32 >> 40 == 0x800000);
    EXPECT((values + 100)[(int)(get_global_id(0) - 100)] == get_global_id(0));
    EXPECT((char)(big * 3) == (char)(3 * get_global_id(0)));
}

kernel void arithmetic(global int *values) {
    float two = values[2];
    EXPECT(fabs(native_sin(two) - 0.9092974f) < 1e-5f && fabs(native_exp(two) - 7.389056f) < 1e-4f);
    EXPECT(fabs(native_log10(50 * two) - 2) < 1e-5f && fabs(native_powr(two, 3) - 8) < 1e-4f);
    EXPECT(all(fabs(rsqrt((float3)(2 * two)) - 0.5f) < 1e-7f) && fabs(half_exp10(two) - 100) < 1e-3f);
    EXPECT(fabs(tgamma(2.5 * two) - 24) < 1e-12 && fabs(sin(1e6 * two) + 0.65571431556347) < 1e-12);
    EXPECT(mul_hi(LONG_MIN, (long)values[4]) == -2 && mad_hi(UINT_MAX, (uint)values[4], 5u) == 8);
    EXPECT(isnan(ldexp(sqrt(-two), values[1])) && ldexp(two, -150) == 0x1p-149f && ldexp((double2)(two), 1022).y == 0x1p1023);
    EXPECT(isnan(acospi(as_double(-(long)values[1]))) && acospi(-1.0 * values[1]) == 1);
    EXPECT(mad24(values[3], -4, 1) == -11 && convert_uchar_sat_rte(two * 200) == 255);
}

typedef struct __attribute__((packed)) { char first; char16 rest; } record;
__attribute__((noinline)) char2 swapped(char2 pair) { return pair.yx; }

kernel void bytes(global int *values, global char16 *out) {
    if (get_global_id(0) > 0) return;
    out[0] = vload16(0, (global char *)values + values[1]), out[1] = ((global record *)values)[1].rest;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    EXPECT(out[0].s3 == 1 && out[0].sf == 4 && out[1].s2 == 5 && out[1].se == 8);
    EXPECT(all(swapped((char2)(values[1], -values[2])) == (char2)(-2, 1)));
}

kernel void padding(global int3 *values) {
    local int3 three;
    local volatile int next;
    if (get_local_id(0) == 0) next = 99, three = values[1];
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(three.z == 6 && next == 99);
}

kernel void copies(global int3 *from, local int3 *to) {
    event_t copied = async_work_group_strided_copy(to, from, 20, 2, 0);
    wait_group_events(1, &copied);
    EXPECT(all(to[5] == (int3)(40, 41, 42)));
}

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

kernel void wide_atomics(void) {
    local long sum, least;
    if (get_local_id(0) == 0) sum = least = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atom_add(&sum, 1L << 40), atom_dec(&sum), atom_min(&least, -(long)get_local_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(sum == (100L << 40) - 100 && least == -99);
}
