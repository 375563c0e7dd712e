// Shaders that test their own inputs. It runs the cases that are named, or all, and prints what it finds wrong.
#include <algorithm>
#include <map>

#include "../../../../../examples/vulkan/draw.h"

constexpr uint32_t SIDE = 16, PIXELS = SIDE * SIDE;

const std::string EXTENSIONS = R"(#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_EXT_demote_to_helper_invocation : enable
#extension GL_KHR_shader_subgroup_quad : enable
)";

// One triangle over the whole target, with perspective. `uv` is linear in the pixel's position, once it is divided.
const std::string COVER = EXTENSIONS + R"(
vec4 corner(int i) { return vec4(vec2(i & 1, i >> 1) * 4 - 1, 0.5, 1) * (1 + i); }
vec2 uv(int i) { return vec2(i & 1, i >> 1); }
)";

// A pixel gets 1, or the line of the case's first failed test plus 1.
const std::string CHECKS = EXTENSIONS + R"(
layout(location = 0) out uint verdict;
uint failed = 0;
#define EXPECT(test) if (!(test) && failed == 0) failed = __LINE__
#define NEAR(a, b) EXPECT(distance(a, b) < 2e-3)
vec2 uv_at(vec2 pixel) {
    vec3 shares = vec3(32 - pixel.x - pixel.y, pixel) / vec3(1, 2, 3);
    return shares.yz / (shares.x + shares.y + shares.z);
}
void test();
void main() { test(), verdict = failed + 1; }
#line 1
)";

const std::string PLAIN = COVER + R"(
layout(location = 0) out vec2 place;
void main() { gl_Position = corner(gl_VertexIndex), place = uv(gl_VertexIndex); })";

struct Case {
    std::string vertex = PLAIN, control, evaluation, fragment;
    uint32_t vertices = 3, patch_vertices = 0;
    VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
    // How many pixels get a verdict, and what the first word of the buffer at binding 0 ends as.
    uint32_t shaded = PIXELS, counted = 0;
};

const std::map<std::string, Case> cases = {
    {"composites", {.vertex = COVER + R"(
        struct Inner { vec2 a; mat2x3 m; };
        layout(location = 0, component = 1) out vec2 middle;
        layout(location = 0, component = 3) out float last;
        layout(location = 1, component = 2) flat out int list[3];
        layout(location = 4) out Inner inner;
        out Block { layout(location = 9) flat uvec2 late; layout(location = 8) noperspective vec2 early; } block;
        layout(location = 10) out vec4 unread;
        void main() {
            gl_Position = corner(gl_VertexIndex), middle = uv(gl_VertexIndex), last = middle.y + 5;
            for (int i = 0; i < 3; i++) list[(i + gl_VertexIndex) % 3] = -10 * i;
            inner = Inner(vec2(1, 2), mat2x3(3, 4, 5, 6, 7, 8)), inner.m[1].y += middle.x;
            block.late = uvec2(~0u, gl_VertexIndex + 7), block.early = middle, unread = vec4(9);
        })", .fragment = R"(
        struct Inner { vec2 a; mat2x3 m; };
        layout(location = 0, component = 1) in vec2 middle;
        layout(location = 0, component = 3) in float last;
        layout(location = 1, component = 2) flat in int list[3];
        layout(location = 4) in Inner inner;
        in Block { layout(location = 9) flat uvec2 late; layout(location = 8) noperspective vec2 early; } block;
        void test() {
            int i = int(gl_FragCoord.x) % 3;
            NEAR(middle, uv_at(gl_FragCoord.xy));
            NEAR(last, middle.y + 5);
            EXPECT(list[i] == -10 * i);
            NEAR(inner.a, vec2(1, 2));
            NEAR(inner.m[i & 1][i], 3 + 3 * (i & 1) + i + (i == 1 ? middle.x : 0));
            EXPECT(block.late == uvec2(~0u, 7));
            NEAR(block.early, gl_FragCoord.xy / 32);
        })"}},
    {"widths", {.vertex = COVER + R"(
        layout(location = 0) flat out dvec3 doubles;
        layout(location = 1, component = 2) flat out double beside;
        layout(location = 2) flat out i64vec2 longs;
        layout(location = 3) out f16vec2 halves;
        layout(location = 4) flat out i16vec3 shorts;
        void main() {
            gl_Position = corner(gl_VertexIndex), halves = f16vec2(uv(gl_VertexIndex));
            doubles = dvec3(1, 2, 3) / 3, beside = 1e100lf, longs = i64vec2(-5l << 40, 6), shorts = i16vec3(-3, 4, -5);
        })", .fragment = R"(
        layout(location = 0) flat in dvec3 doubles;
        layout(location = 1, component = 2) flat in double beside;
        layout(location = 2) flat in i64vec2 longs;
        layout(location = 3) in f16vec2 halves;
        layout(location = 4) flat in i16vec3 shorts;
        void test() {
            EXPECT(doubles == dvec3(1, 2, 3) / 3 && beside == 1e100lf);
            EXPECT(longs == i64vec2(-5l << 40, 6));
            NEAR(vec2(halves), uv_at(gl_FragCoord.xy));
            EXPECT(ivec3(shorts) == ivec3(-3, 4, -5));
        })"}},
    {"distances", {.vertex = COVER + R"(
        out float gl_ClipDistance[2], gl_CullDistance[1];
        void main() {
            gl_Position = corner(gl_VertexIndex), gl_CullDistance[0] = 2;
            for (int i = 0; i < 2; i++) gl_ClipDistance[i] = i == 0 ? gl_Position.x : 1 + uv(gl_VertexIndex).y;
        })", .fragment = R"(
        in float gl_ClipDistance[2], gl_CullDistance[1];
        void test() {
            EXPECT(gl_FragCoord.x > 8 && gl_ClipDistance[0] > 0);
            NEAR(gl_ClipDistance[1], 1 + uv_at(gl_FragCoord.xy).y);
            NEAR(gl_CullDistance[0], 2);
        })", .shaded = PIXELS / 2}},
    {"derivatives", {.fragment = R"(
        void test() {
            vec2 own = floor(gl_FragCoord.xy), first = 2 * floor(own / 2);
            float product = own.x * own.y;
            EXPECT(vec2(dFdxFine(product), dFdyFine(product)) == own.yx);
            vec2 coarse = vec2(dFdxCoarse(product), dFdyCoarse(product));
            EXPECT(floor(coarse / 2) == first.yx / 2 && coarse == subgroupQuadSwapDiagonal(coarse));
            EXPECT(fwidth(vec2(-3 * own.x + own.y, 5)) == vec2(4, 0));
            for (int i = 0; i < first.x; i++) EXPECT(dFdy(own.y * i) == i);
        })"}},
    {"demotion", {.fragment = R"(
        layout(binding = 0) buffer Count { uint count; };
        void test() {
            ivec2 own = ivec2(gl_FragCoord.xy);
            EXPECT(!helperInvocationEXT());
            if (own.x % 2 == 0 || own.y >= 8) demote;
            atomicAdd(count, 1);
            if (helperInvocationEXT()) count = 1000000;
            EXPECT(dFdxFine(float(helperInvocationEXT())) == -1);
        })", .shaded = PIXELS / 4, .counted = PIXELS / 4}},
    {"helpers", {.vertex = COVER + R"(
        void main() { gl_Position = vec4(vec2(-1) + uv(gl_VertexIndex) * 2.05, 0, 1); })", .fragment = R"(
        layout(binding = 0) buffer Count { uint count; };
        void test() {
            ivec2 own = ivec2(gl_FragCoord.xy);
            atomicAdd(count, 1);
            bool is_beside_the_edge = own.x + own.y == 15 && own.x % 2 == 0;
            float helps = float(gl_HelperInvocation), slope = dFdxFine(helps);
            EXPECT(slope == float(is_beside_the_edge));
        })", .shaded = 136, .counted = 136}},
    {"kills", {.fragment = R"(
        layout(binding = 0) buffer Count { uint count; };
        void leave(int after) { for (int i = 0; i < 9; i++) if (i == after) discard; }
        void test() {
            leave(int(gl_FragCoord.x));
            atomicAdd(count, 1);
        })", .shaded = 7 * SIDE, .counted = 7 * SIDE}},
    // Vulkan leaves this undefined.
    {"lost_neighbours", {.fragment = R"(
        layout(binding = 1) uniform sampler2D steps;
        void test() {
            vec2 own = floor(gl_FragCoord.xy);
            int corner = int(own.x) % 2 + int(own.y) % 2 * 2, left = int(own.x) / 2 + 8 * (int(own.y) / 2 % 2);
            if ((left >> corner & 1) == 0) discard;
            bvec2 has = bvec2((left & 3) == 3 || (left & 12) == 12, (left & 5) == 5 || (left & 10) == 10);
            float slope = dot(own, vec2(3, 5));
            EXPECT(vec2(dFdxFine(slope), dFdyFine(slope)) == vec2(has) * vec2(3, 5));
            EXPECT(vec2(dFdxCoarse(slope), dFdyCoarse(slope)) == vec2(has) * vec2(3, 5));
            EXPECT(8 * texture(steps, own * vec2(8, 4) / 64).r == (has.x ? 3 : has.y ? 2 : 0));
        })", .shaded = PIXELS / 2}},
    {"interpolation", {.vertex = COVER + R"(
        layout(location = 0) out vec2 places[2];
        layout(location = 2) noperspective out vec2 even;
        void main() {
            gl_Position = corner(gl_VertexIndex), even = uv(gl_VertexIndex), places = vec2[](even, -even);
        })", .fragment = R"(
        layout(location = 0) in vec2 places[2];
        layout(location = 2) noperspective in vec2 even;
        const vec2 SAMPLES[] = {{0.375, 0.125}, {0.875, 0.375}, {0.125, 0.625}, {0.625, 0.875}};
        void test() {
            vec2 own = floor(gl_FragCoord.xy), offset = vec2(0.25, -0.4375);
            int which = int(own.x + own.y) & 3;
            NEAR(10 * interpolateAtSample(places[0], which), 10 * uv_at(own + SAMPLES[which]));
            NEAR(10 * interpolateAtOffset(places[1], offset), -10 * uv_at(own + 0.5 + offset));
            NEAR(interpolateAtOffset(even.y, offset) * 32, own.y + 0.5 + offset.y);
            EXPECT(floor(interpolateAtCentroid(even) * 32) == own);
        })", .samples = VK_SAMPLE_COUNT_4_BIT}},
    {"each_sample", {.fragment = R"(
        layout(binding = 0) buffer Count { uint count; };
        layout(location = 0) sample in vec2 place;
        void test() {
            atomicAdd(count, 1);
            EXPECT(gl_SampleMaskIn[0] == 1 << gl_SampleID);
            NEAR(10 * place, 10 * uv_at(floor(gl_FragCoord.xy) + gl_SamplePosition));
        })", .samples = VK_SAMPLE_COUNT_4_BIT, .counted = 4 * PIXELS}},
    {"unused_sample", {.fragment = R"(
        layout(binding = 0) buffer Count { uint count; };
        void test() { atomicAdd(count, 1), failed = gl_SampleID * 0; })",
        .samples = VK_SAMPLE_COUNT_4_BIT, .counted = 4 * PIXELS}},
    // Each texel of level n is n / 8, and there are 64 along a side of the first.
    {"levels", {.fragment = R"(
        layout(binding = 1) uniform sampler2D steps;
        #define LEVEL(a, b) EXPECT(abs(a - (b)) < 0.1)
        void test() {
            vec2 own = gl_FragCoord.xy / 64;
            LEVEL(8 * texture(steps, own * vec2(1, 4)).r, 2);
            LEVEL(8 * texture(steps, own * 2, 2.5).r, 3.5);
            LEVEL(8 * textureProj(steps, vec3(own * 24, 3)).r, 3);
            LEVEL(8 * textureOffset(steps, own / 4, ivec2(-3, 2)).r, 0);
            vec2 asked = textureQueryLod(steps, own * 256);
            LEVEL(asked.x, 6);
            LEVEL(asked.y, 8);
            LEVEL(textureQueryLod(steps, own / 4).y, -2);
        })"}},
    {"patches", {.vertex = COVER + R"(
        layout(location = 0) flat out int number;
        layout(location = 1) out f16vec3 small;
        void main() { number = gl_VertexIndex, small = f16vec3(number, 1, 2), gl_Position = vec4(number); })",
        .control = EXTENSIONS + R"(
        layout(vertices = 7) out;
        layout(location = 0) in int numbers[];
        layout(location = 1) in f16vec3 smalls[];
        layout(location = 0) out Own { int twice; i16vec2 pair; float table[2]; } own[];
        layout(location = 4) patch out int sums[2];
        layout(location = 6) patch out dvec2 wide;
        void main() {
            int from = gl_InvocationID % gl_PatchVerticesIn;
            own[gl_InvocationID].twice = 2 * numbers[from];
            own[gl_InvocationID].pair = i16vec2(-smalls[from].x, smalls[from][from % 2 + 1]);
            own[gl_InvocationID].table[from & 1] = 5, own[gl_InvocationID].table[~from & 1] = 6;
            gl_out[gl_InvocationID].gl_Position = gl_in[4 - from].gl_Position;
            barrier();
            if (gl_InvocationID < 2) {
                sums[gl_InvocationID] = gl_InvocationID;
                for (int i = 0; i < 7; i++) sums[gl_InvocationID] += own[i].twice;
            }
            if (gl_InvocationID == 6) {
                gl_TessLevelOuter = float[](1, 2, 3, 4), gl_TessLevelInner = float[](3, 2);
                wide = dvec2(0.1lf, gl_PrimitiveID);
            }
        })", .evaluation = EXTENSIONS + R"(
        layout(quads) in;
        layout(location = 0) in Own { int twice; i16vec2 pair; float table[2]; } own[];
        layout(location = 4) patch in int sums[2];
        layout(location = 6) patch in dvec2 wide;
        layout(location = 0) out float faults;
        void main() {
            int first = 5 * gl_PrimitiveID, i = int(gl_TessCoord.x * 6), from = i % 5;
            faults = float(gl_PatchVerticesIn != 7) + float(own[i].twice != 2 * (first + from))
                + float(ivec2(own[i].pair) != ivec2(-first - from, from % 2 + 1)) + float(own[i].table[from & 1] != 5)
                + float(gl_in[i].gl_Position.w != first + 4 - from) + float(sums[i & 1] != 14 * first + 22 + (i & 1))
                + float(wide != dvec2(0.1lf, gl_PrimitiveID)) + float(gl_TessLevelOuter[i & 3] != (i & 3) + 1)
                + float(gl_TessLevelInner[0] != 3);
            vec2 cell = vec2(gl_PrimitiveID % 8, gl_PrimitiveID / 8) + gl_TessCoord.xy;
            gl_Position = vec4(cell / 4 - 1, 0, 1);
        })", .fragment = R"(
        layout(location = 0) in float faults;
        void test() {
            EXPECT(faults == 0);
            EXPECT(gl_PrimitiveID == int(gl_FragCoord.y) / 2 * 8 + int(gl_FragCoord.x) / 2);
        })", .vertices = 5 * 40, .patch_vertices = 5, .shaded = 4 * 40}},
};

// Gives each pixel the worst verdict of its samples.
Image worst_of(Painter &gpu, const Image &samples) {
    Pass pass{.colours = {gpu.image({SIDE, SIDE, VK_FORMAT_R32_UINT})}};
    Pipeline pipeline = gpu.pipeline(pass, {.vertex = PLAIN, .fragment = R"(
        layout(binding = 0) uniform usampler2DMS verdicts;
        layout(location = 0) out uint worst;
        void main() {
            worst = 0;
            for (int i = 0; i < textureSamples(verdicts); i++)
                worst = max(worst, texelFetch(verdicts, ivec2(gl_FragCoord.xy), i).r);
        })", .types = {TEXTURE}});
    VkDescriptorSet set = gpu.set(pipeline, {{samples.view, gpu.sampler(VK_FILTER_NEAREST)}});
    gpu.draw(pass, [&](VkCommandBuffer commands) {
        Painter::bind(commands, pipeline, set), vkCmdDraw(commands, 3, 1, 0, 0);
    });
    return pass.colours[0];
}

void run(Painter &gpu, const Image &steps, const char *name, const Case &test) {
    Pass pass{.colours = {gpu.image({SIDE, SIDE, VK_FORMAT_R32_UINT, test.samples})}, .background = {}};
    Pipeline pipeline = gpu.pipeline(pass, {name, test.vertex, test.control, test.evaluation, CHECKS + test.fragment,
                                            {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, TEXTURE}, {}, {}, {},
                                            VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, false, test.patch_vertices});
    Buffer count = gpu.holding(std::vector{0u});
    VkDescriptorSet set = gpu.set(pipeline, {count, {steps.view, gpu.sampler()}});
    gpu.draw(pass, [&](VkCommandBuffer commands) {
        Painter::bind(commands, pipeline, set), vkCmdDraw(commands, test.vertices, 1, 0, 0);
    });
    auto verdicts = gpu.download(test.samples == 1 ? pass.colours[0] : worst_of(gpu, pass.colours[0]));
    auto worst = std::ranges::max_element(verdicts);
    uint32_t shaded = PIXELS - std::ranges::count(verdicts, 0u), pixel = worst - verdicts.begin();
    if (*worst > 1) std::printf("%s: line %u fails at (%u, %u)\n", name, *worst - 1, pixel % SIDE, pixel / SIDE);
    if (shaded != test.shaded) std::printf("%s: %u pixels were shaded\n", name, shaded);
    if (*count.as() != test.counted) std::printf("%s: it counted %u\n", name, *count.as());
}

int main(int argc, char **argv) {
    Painter gpu;
    Image steps = gpu.image({.width = 64, .height = 64, .format = VK_FORMAT_R32_SFLOAT, .levels = 7});
    for (uint32_t level = 0; level < 7; level++) gpu.upload(steps, std::vector(4096 >> 2 * level, level / 8.f), level);
    for (auto &[name, test] : cases)
        if (argc == 1 || std::count(argv + 1, argv + argc, name)) run(gpu, steps, name.c_str(), test);
    std::puts("done");
}
