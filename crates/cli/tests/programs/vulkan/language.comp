#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_null_initializer : require
#include "expect.glsl"

layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int LENGTH = 2;
layout(constant_id = 2) const bool IS_CHOSEN = false;
layout(constant_id = 3) const float UNTOUCHED = 1.5;
const int TWICE = LENGTH * 2 + (IS_CHOSEN ? 1 : 0);

struct Inner { ivec3 three; int after; };
layout(binding = 1) readonly buffer Tight { int first; ivec2 pair; Inner inner[2]; layout(row_major) mat2x3 by_rows; } tight;
layout(binding = 2) uniform Padded { int spaced[3]; mat2 by_columns; bool flag; Inner inner; } padded;
layout(push_constant) uniform Pushed { int words[3]; } pushed;

shared int cleared[70] = {};
shared uint most;
int counter = 5;
const int PRIMES[] = {2, 3, 5, 7, 11, 13};

int next() { return counter++; }

int search(int wanted, out bool is_found) {
    for (int i = 0; i < 6; i++)
        for (int j = i; j < 6; j++)
            if (PRIMES[i] * PRIMES[j] == wanted) return is_found = true, 10 * i + j;
    return is_found = false, -1;
}

void swap(inout int a, inout int b) { int old = a; a = b; b = old; }

void control(int own) {
    bool is_found;
    EXPECT(search(n[35], is_found) == 23 && is_found && search(n[36], is_found) == -1 && !is_found);
    int sum = 0;
    switch (own % 5) {
        case 0: sum += 1;
        case 1: sum += 10; break;
        default: sum += 100;
        case 3: sum += 1000;
    }
    EXPECT(sum == int[](11, 10, 1100, 1000, 1100)[own % 5]);
    int a = 0, b = 1, trips = 0;
    do {
        if (trips++ % 2 == 1) continue;
        swap(a, b);
    } while (trips < own);
    EXPECT(a == (max(own, 1) + 1) / 2 % 2 && next() == 5 && (own < 0 && next() > 0 || next() == 6));
}

void arrays(int own) {
    int tile[3][4], scattered[8], total = 0;
    for (int i = 0; i < 3; i++) for (int j = 0; j < 4; j++) tile[i][j] = 0;
    for (int k = 0; k < n[3]; k++) for (int i = 0; i < 3; i++) for (int j = i; j < 4; j++) tile[i][j] += own * i + j;
    for (int i = 2; i >= 0; i--) {
        if (i == own) break;
        total += tile[i][3];
    }
    EXPECT(total == (own > 2 ? 9 * own + 27 : own == 2 ? 0 : own == 1 ? 15 : 18));
    for (int i = 0; i < 8; i++) scattered[(i + own) % 8] = i;
    ivec4 four = ivec4(1, 2, 3, 4);
    four[own % 4] = 9;
    EXPECT(scattered[own % 8] == 0 && four.wzyx[3 - own % 4] == 9 && four.x + four.y + four.z + four.w == 18 - own % 4);
}

void layouts(int own) {
    Inner copy = tight.inner[n[1]];
    EXPECT(tight.pair == ivec2(2, 3) && copy.three == ivec3(8, 9, 10) && copy.after == 11 && n.length() == 256);
    EXPECT(floatBitsToInt(tight.by_rows[n[1]]) == ivec3(13, 15, 17) && floatBitsToInt(tight.by_rows[0][n[2]]) == 16);
    EXPECT(padded.spaced[own % 3] == own % 3 * 4 && floatBitsToInt(padded.by_columns[1]) == ivec2(16, 17));
    EXPECT(padded.flag && padded.inner.after == 27 && pushed.words[own % 3] == 7 + own % 3);
}

void integers(int own) {
    int a = (own - 20) * 104729 * n[201];
    uint b = uint(a);
    EXPECT(a / 7 == a / n[7] && a / 16 == a / n[16] && a / 3 == a / n[3] && a % 10 == a % n[10] && a % 8 == a % n[8]);
    EXPECT(b / 7u == b / uint(n[7]) && b / 16u == b / uint(n[16]) && b % 255u == b % uint(n[255]) && b / 0xC0000000u == uint(b >= 0xC0000000u));
    EXPECT(-n[7] / n[2] == -3 && -n[8] >> n[33] == -4 && uint(-n[8]) >> 28 == 15u && sign(-n[9]) == -1 && abs(-n[9]) == 9);
    EXPECT(findLSB(n[40]) == 3 && findLSB(n[0]) == -1 && findMSB(n[40]) == 5 && findMSB(-n[41]) == 5 && bitCount(n[255]) == 8);
    EXPECT(bitfieldExtract(n[240], 4, 4) == -1 && bitfieldExtract(uint(n[240]), 5, n[2]) == 3u);
    EXPECT(bitfieldInsert(n[255], n[2], 2, 3) == 235 && bitfieldReverse(uint(n[1])) == 0x80000000u && clamp(-n[9], -2, 5) == -2);
    uint high, low;
    ivec2 halves;
    umulExtended(uint(-n[1]), uint(n[3]), high, low);
    imulExtended(-n[1], n[3], halves.x, halves.y);
    EXPECT(high == 2u && low == -3u && halves == ivec2(-1, -3));
    EXPECT(uaddCarry(-1u, uint(n[2]), high) == 1u && high == 1u && usubBorrow(1u, uint(n[2]), high) == -1u && high == 1u);
    EXPECT(all(equal(mix(ivec2(1), ivec2(2), lessThan(ivec2(n[1], n[3]), ivec2(2))), ivec2(2, 1))) && any(not(bvec2(n[1], n[0]))));
}

void floats() {
    float one = n[1], whole;
    mat3 m = mat3(2, 0, one, -1, 3, 0, 0, 4, 5);
    NEAR(m * vec3(1, 2, 3), vec3(0, 18, 16));
    NEAR(vec3(1, 2, 3) * m, vec3(5, 5, 23));
    NEAR((inverse(m) * m * 2)[1], vec3(0, 2, 0));
    NEAR(determinant(m) + determinant(mat4(one * 2)) + transpose(m)[0][1], 41);
    NEAR(outerProduct(vec2(one, 2), vec3(3, 4, 5))[2], vec2(5, 10));
    NEAR(cross(vec3(one, 2, 3), vec3(4, 5, 6)), vec3(-3, 6, -3));
    NEAR(normalize(vec2(3, 4) * one) + reflect(vec2(one, -1), vec2(0, 1)), vec2(1.6, 1.8));
    NEAR(refract(vec2(0.6, -0.8), vec2(0, one), 4.0 / 3) + faceforward(vec2(one, 0), vec2(1), vec2(1)), vec2(-0.2, -0.6));
    int exponent;
    EXPECT(frexp(one * 48, exponent) == 0.75 && exponent == 6 && ldexp(one * 3, -2) == 0.75 && modf(one * -2.5, whole) == -0.5 && whole == -2);
    EXPECT(frexp(double(one) / 12, exponent) == 2.0lf / 3 && exponent == -3 && ldexp(double(one), 600) > 1e180lf);
    EXPECT(mod(one * -1, 3) == 2 && 49 * one / n[49] == 1 && int(one * -2.7) == -2 && roundEven(one * 2.5) == 2);
    EXPECT(isnan(n[0] / float(n[0])) && isinf(one / n[0]) && packHalf2x16(vec2(one, -2)) == 0xC0003C00u);
    EXPECT(packUnorm4x8(vec4(one, 0, 0.2, 7)) == 0xFF3300FFu && packSnorm2x16(vec2(-2, one)) == 0x7FFF8001u);
    EXPECT(unpackSnorm4x8(uint(n[128]) + 0x7F00).xy == vec2(-1, 1) && unpackHalf2x16(0x38000000u + n[0]).y == 0.5);
    EXPECT(unpackUnorm2x16(uint(-n[1])) == vec2(1) && packDouble2x32(unpackDouble2x32(double(one))) == 1);
    // The product is 1 + 2^-11 + 2^-24, whose last part is lost unless it is fused.
    float nearly = one + 1.0 / 4096;
    precise float apart = nearly * nearly - (1 + 1.0 / 2048);
    EXPECT(apart == 0);
}

void main() {
    int own = int(gl_LocalInvocationIndex), sized[TWICE];
    EXPECT(gl_WorkGroupSize == uvec3(20, 2, 1) && gl_NumWorkGroups == uvec3(1, 2, 3) && sized.length() == 7 && UNTOUCHED == 1.5);
    EXPECT(gl_GlobalInvocationID == gl_WorkGroupID * gl_WorkGroupSize + uvec3(own % 20, own / 20, 0));
    control(own), arrays(own), layouts(own), integers(own), floats();
    if (own == 0) most = 0;
    barrier();
    atomicAdd(cleared[69], -2), atomicMin(cleared[68], -own), atomicMax(most, uint(-own)), atomicCompSwap(cleared[67], 0, 9);
    memoryBarrierShared();
    barrier();
    EXPECT(cleared[69] == -80 && cleared[68] == -39 && most == -1u && cleared[67] == 9 && cleared[own] == 0);
}
