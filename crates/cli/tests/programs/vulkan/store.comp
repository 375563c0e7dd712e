#version 450
// Reads and writes texels without a sampler.
layout(local_size_x = 2, local_size_y = 2) in;
layout(binding = 0, rgba8) uniform writeonly image2D colours;
layout(binding = 1, r32ui) uniform uimage3D counts;
layout(binding = 2) uniform samplerBuffer bytes;
layout(binding = 3, rg16i) uniform iimageBuffer pairs;

void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    int index = int(gl_LocalInvocationIndex);
    imageStore(colours, place, vec4(place, texelFetch(bytes, index).r, 2));
    imageAtomicAdd(counts, ivec3(0, place.y, 1), 1 + index);
    imageStore(pairs, index, imageLoad(pairs, index).yxzw - imageSize(pairs));
}
