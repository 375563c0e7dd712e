// What LLVM or libclc gets wrong by itself.
#include "expect.h"

typedef struct { int first; uint3 three; } Mixed;
constant Mixed mixed[2] = {{1, (uint3)(2, 3, 4)}, {5, (uint3)(6, 7, 8)}};
constant float3 triples[3] = {(float3)(1, 2, 3), (float3)(0), (float3)(4, 5, 6)};
constant char text[] = "<3 x %d>";

__attribute__((noinline)) Mixed chosen(int index) { return mixed[index]; }

kernel void tables(global int *values) {
    short3 own[2] = {(short3)(1, 2, 3), (short3)(4, 5, 6)};
    EXPECT(chosen(values[1]).first == 5 && chosen(values[1]).three.z == 8 && own[values[1]].x == 4);
    EXPECT(triples[values[2]].x == 4 && triples[values[2]].z == 6 && text[values[1]] == '3' && text[values[6]] == 'd');
}

kernel void short_comparisons(global short2 *pairs, local short8 *eights) {
    if (get_local_id(0) > 0) return;
    short2 less = pairs[3] < pairs[4];
    eights[0] = (short8)(less, pairs[1], pairs[2], less);
    eights[1] = eights[0] >= (short8)(pairs[1].x);
    pairs[100 + get_group_id(0)] = pairs[5] != pairs[6];
    EXPECT(as_int(less) == 0xffff && eights[1].s2 == -1 && eights[1].s3 == 0);
}

kernel void rounding(global int *values) {
    int zero = values[0];
    EXPECT(convert_float_rtz(INT_MAX + zero) == 0x1.fffffep30f && convert_float2_rtn((uint2)(UINT_MAX + zero)).y == 0x1.fffffep31f);
    EXPECT(convert_double_rtz(LONG_MAX + zero) == 0x1.fffffffffffffp62 && convert_float_rtp(1e-300 + zero) == 0x1p-149f);
    ushort halves[8];
    vstore_half_rtp(ldexp(1.0f, zero - 60), 0, (half *)halves);
    vstorea_half3_rtn((float3)(-ldexp(1.0f, zero - 60)), 1, (half *)halves);
    EXPECT(halves[0] == 1 && halves[6] == 0x8001 && clamp((float2)(as_float(0x7fc00000 + zero)), -1.0f, 1.0f).y == -1);
}
