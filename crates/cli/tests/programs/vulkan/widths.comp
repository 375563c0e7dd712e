#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_buffer_reference2 : require
#include "expect.glsl"

layout(local_size_x = 8) in;
layout(binding = 1) readonly buffer Bytes { uint8_t bytes[]; };
layout(binding = 1, scalar) readonly buffer Odd { i16vec3 triples[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Link;
layout(buffer_reference, buffer_reference_align = 4) buffer Link { int value; };
layout(binding = 2) buffer Written { int8_t small[8]; float16_t halves[8]; uint64_t total; };
layout(push_constant) uniform Pushed { Link counting; };

void main() {
    int own = int(gl_LocalInvocationIndex);
    EXPECT(bytes[4 * own] == own && bytes[4 * own + 1] == 0 && triples[n[1]] == i16vec3(0, 2, 0));
    int8_t wrapped = int8_t(n[100]) + int8_t(n[100]);
    uint16_t large = uint16_t(-n[2]);
    EXPECT(int(wrapped) == -56 && wrapped < int8_t(0) && wrapped / int8_t(n[5]) == int8_t(-11) && wrapped >> 2 == int8_t(-14));
    EXPECT(uint8_t(wrapped) >> 2 == uint8_t(50) && float(uint8_t(wrapped)) == 200 && abs(wrapped) == int8_t(56));
    EXPECT(large * large == uint16_t(4) && uint64_t(large) == 65534ul && int64_t(int16_t(large)) == -2l && max(large, uint16_t(9)) == large);
    EXPECT(pack32(u8vec4(wrapped, 1, 2, 3)) == 0x030201C8u && unpack16(pack64(u32vec2(n[7], -1))).yz == u16vec2(0, 65535));
    int64_t wide = int64_t(-n[3]) << 40;
    EXPECT(wide / 8 == -3l << 37 && wide / 1000 == -3298534883l && uint64_t(wide) >> 60 == 15ul && double(wide) == -3298534883328.0lf);
    float16_t third = 1.0hf / float16_t(n[3]);
    EXPECT(float16BitsToUint16(third) == 0x3555us && float16_t(n[2]) * 1024.0hf + 1.0hf == 2048.0hf && floor(-third) == -1.0hf);
    EXPECT(abs(sqrt(double(n[2])) - 1.4142135623730951lf) < 1e-15lf && exp2(float16_t(n[3])) == 8.0hf && int(third * 7.0hf) == 2);
    EXPECT((counting + own).value == own && Link(uint64_t(counting) + 40).value == 10);
    small[own] = int8_t(-own), halves[own] = float16_t(own);
    atomicAdd(total, 1ul << 32);
    memoryBarrierBuffer();
    barrier();
    EXPECT(small[7 - own] == int8_t(own - 7) && halves[7 - own] == float16_t(7 - own) && total == 8ul << 32);
}
